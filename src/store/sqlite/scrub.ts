import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { StoreError } from "../database.js";
import { connect } from "./connection.js";

const TIMEOUT_MS = 15_000;

/**
 * Removes all traces of deleted rows from the file and its WAL. A running server's writes wait meanwhile. VACUUM is
 * needed because `secure_delete` zeroes a row's current location, but not stale copies in pages that it moved out of.
 */
export async function scrub(path: string, { vacuum }: { vacuum: boolean }): Promise<void> {
  const db = connect(path);
  // Retry often with a short timeout: a busy server leaves only short gaps, and a waiting checkpoint blocks writes.
  db.pragma("busy_timeout = 100");
  try {
    if (vacuum) await retryWhileBusy(path, () => db.exec("VACUUM") !== undefined);
    await retryWhileBusy(path, () => db.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) === 0);
  } finally {
    db.close();
  }
}

async function retryWhileBusy(path: string, attempt: () => boolean): Promise<void> {
  for (const until = performance.now() + TIMEOUT_MS; performance.now() < until; await sleep(50)) {
    try {
      if (attempt()) return;
    } catch (error) {
      if (!(error instanceof Sqlite.SqliteError && error.code.startsWith("SQLITE_BUSY"))) throw error;
    }
  }
  throw new StoreError(
    "STORE_IN_USE",
    `The rows are deleted, but traces of them remain while another program holds a transaction open on ${path}. Close it, and run the same command again`,
  );
}
