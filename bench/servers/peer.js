import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { CALLERS } from "./issuer.js";
import { startProcess } from "./process.js";

const PROGRAM = join(import.meta.dirname, "../programs/peer.js");
const MIGRATOR = join(import.meta.dirname, "../../node_modules/@a2a-js/sdk/dist/cli/a2a_db.js");

/** The official SDK, in memory, on SQLite or on the PostgreSQL at a URL. Its callers send no credentials. */
export const peer =
  ({ sqlite = false, postgres, grpc = false } = {}) =>
  async ({ directory }) => {
    const database = join(directory, "peer.db");
    const url = sqlite ? `sqlite:${database}` : postgres;
    if (url) execFileSync(process.execPath, [MIGRATOR, "upgrade", "--url", url]);
    const flags = [...(sqlite ? ["--sqlite", database] : []), ...(grpc ? ["--grpc"] : [])];
    if (postgres) flags.push("--postgres", postgres);
    return { ...(await startProcess([PROGRAM, ...flags])), callers: Array(CALLERS).fill({}) };
  };

/** The peer in memory, with a card. */
export const upstream = async () => ({
  ...(await startProcess([join(import.meta.dirname, "../programs/upstream.js")])),
  callers: Array(CALLERS).fill({}),
});
