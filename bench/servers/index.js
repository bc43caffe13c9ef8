import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { legate } from "./legate.js";
import { peer } from "./peer.js";

// Not the system's temporary folder, which may be in memory, where an fsync costs nothing.
export const DIRECTORY = join(import.meta.dirname, "../../.legate/bench");

export const LEGATE = "legate";
export const MEMORY = "peer in memory";
export const SQLITE = "peer on SQLite";

/** A subject that starts a new server with an empty store, has `measure` take its figures, and stops it. */
export const onServer = (start, measure) => async (options) => {
  const directory = mkdtempSync(join(options.directory, "server-"));
  let server;
  try {
    server = await start({ ...options, directory });
    return await measure(server, options);
  } catch (error) {
    if (server?.log()) console.error(`The server's log ends:\n${server.log()}`);
    throw error;
  } finally {
    await server?.stop();
    rmSync(directory, { recursive: true });
  }
};

/** The usual three subjects of a row. */
export const onEachServer = (measure, { grpc = false } = {}) => ({
  [LEGATE]: onServer(legate({ grpc }), measure),
  [MEMORY]: onServer(peer({ grpc }), measure),
  [SQLITE]: onServer(peer({ grpc, sqlite: true }), measure),
});
