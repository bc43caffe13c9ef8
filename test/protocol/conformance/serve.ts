/** Serves the conformance agent on loopback, on a store that it removes when it is stopped. */
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { serve } from "legate/server";
import agent from "./agent.js";

const { values } = parseArgs({
  options: {
    port: { type: "string", default: "0" },
    "require-extension": { type: "boolean" },
    "without-v03": { type: "boolean" },
  },
});
// Two cases need an agent that refuses the requests of all the others.
const extensions = values["require-extension"] ? [{ uri: "urn:a2a:tck:required-extension", required: true }] : [];

// The kit's own receiver is on the first. Its other webhook URLs name the second, which takes whatever comes.
const [RECEIVER, SINK] = [41298, 41299];
createServer((request, response) => request.resume().on("end", () => response.end()))
  .listen(SINK, "127.0.0.1")
  .unref();

const folder = mkdtempSync(join(tmpdir(), "legate-conformance-"));
const server = await serve(
  { ...agent, extensions },
  {
    listen: `127.0.0.1:${values.port}`,
    grpc: "127.0.0.1:0",
    store: `sqlite:${join(folder, "legate.db")}`,
    protocols: values["without-v03"] ? ["1.0"] : undefined,
    // The kit sends no credentials, so every request is one caller's.
    auth: { authenticate: () => ({ agent: "kit" }) },
    egress: { allow: [RECEIVER, SINK].map((port) => `http://127.0.0.1:${port}`) },
  },
);
console.log(server.url);

await new Promise((stop) => process.on("SIGINT", stop).on("SIGTERM", stop));
await server.close();
rmSync(folder, { recursive: true });
