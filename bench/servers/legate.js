import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ISSUER, jwks, tokens } from "./issuer.js";
import { startProcess } from "./process.js";

export const COMMAND = join(import.meta.dirname, "../../dist/cli/main.js");

/** Legate as it ships: the built command, with JWT authentication and every other default. `config` adds keys. */
export const legate =
  ({ grpc = false, config = {}, nodeFlags = [], agent = join(import.meta.dirname, "../programs/agent.js") } = {}) =>
  async ({ directory, profiles }) => {
    const file = join(directory, "legate.yaml");
    const auth = { issuers: [{ ...ISSUER, jwks: "jwks.json" }] };
    writeFileSync(join(directory, "jwks.json"), JSON.stringify(jwks));
    writeFileSync(file, JSON.stringify({ listen: 0, grpc: grpc ? 0 : undefined, auth, ...config }));

    const flags = profiles ? ["--cpu-prof", `--cpu-prof-dir=${profiles}`] : [];
    const server = await startProcess([
      ...nodeFlags,
      ...flags,
      COMMAND,
      "serve",
      ...[agent ?? []].flat(),
      "--config",
      file,
    ]);
    return {
      ...server,
      directory,
      configFile: file,
      callers: tokens.map((token) => ({ authorization: `Bearer ${token}` })),
    };
  };
