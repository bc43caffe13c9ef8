// DBOS behind node:http, on the PostgreSQL whose URL is the argument. It has no Conductor key, and exports no telemetry.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { DBOS } from "@dbos-inc/dbos-sdk";
import { tenSteps } from "./work.js";

const steps = DBOS.registerWorkflow((input) => tenSteps(input, (name, run) => DBOS.runStep(run, { name })), {
  name: "steps",
});

DBOS.setConfig({
  name: "bench",
  systemDatabaseUrl: process.argv[2],
  systemDatabasePoolSize: 32,
  enableOTLP: false,
  tracingEnabled: false,
  logLevel: "warn",
});
await DBOS.launch();

const server = createServer(async (request, response) => {
  const input = await json(request);
  const answer = await DBOS.withNextWorkflowID(request.headers["idempotency-key"], () => steps(input));
  response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
});
await once(server.listen(0, "127.0.0.1"), "listening");
console.log(`Listening on http://127.0.0.1:${server.address().port}`);
