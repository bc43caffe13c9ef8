/**
 * Checks that a database and its `-wal` file belong together. The WAL holds the latest commits, and SQLite trusts
 * whichever one it finds: a missing WAL silently loses commits, and another database's WAL corrupts the store.
 */
import { randomInt } from "node:crypto";
import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { StoreError } from "../database.js";

/** Offsets in the file's header. */
const HEADER = { writeVersion: 18, applicationId: 68, length: 100 };
const WAL_VERSION = 2;

/** Paths already checked. Closing any descriptor of a file releases the process's locks on it, so each is read once. */
const opened = new Set<string>();

export const fileSize = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Writes a random `application_id` to a new file, by which its WAL is recognized later. */
export function assignApplicationId(path: string): void {
  const db = new Sqlite(path);
  try {
    db.transaction(() => fileSize(path) > 0 || db.pragma(`application_id = ${randomInt(1, 2 ** 31)}`)).immediate();
  } finally {
    db.close();
  }
}

/** Throws unless the database, `-wal` and `-shm` files belong together. Changes no file. */
export function checkWalPairing(path: string): void {
  const damaged = (problem: string) => new StoreError("STORE_DAMAGED", `Cannot open the store ${path}: ${problem}`);
  // SQLite creates -shm after -wal and removes it first. Check -shm twice, since another process may be doing either.
  if (existsSync(`${path}-shm`) && !existsSync(`${path}-wal`) && existsSync(`${path}-shm`))
    throw damaged(
      "its -wal file, which holds the latest commits, is missing. Put it back, or delete the -shm file to continue without them",
    );
  if (fileSize(`${path}-wal`) > 0 && fileSize(path) === 0)
    throw damaged(
      "it is missing or empty, but its -wal file is there. Put it back, or delete the -wal and -shm files to start with a new store",
    );
  if (!opened.has(path) && fileSize(`${path}-wal`) > 0 && !ownsWal(path))
    throw damaged(
      "the -wal file beside it is another database's. Put that one back, or move the -wal and -shm files away",
    );
  opened.add(path);
}

function ownsWal(path: string): boolean {
  const header = Buffer.alloc(HEADER.length);
  const file = openSync(path, "r");
  try {
    readSync(file, header);
  } finally {
    closeSync(file);
  }
  // A file that is not in WAL mode, such as a backup, cannot own a WAL.
  if (header[HEADER.writeVersion] !== WAL_VERSION) return false;
  // This connection sees the header from the WAL. Being read-only, it does not checkpoint when it closes.
  const db = new Sqlite(path, { readonly: true });
  try {
    return db.pragma("application_id", { simple: true }) === header.readInt32BE(HEADER.applicationId);
  } finally {
    db.close();
  }
}

/** Returns a function that checks whether the database and its WAL are still the same files as now. */
export function watchFiles(path: string): () => boolean {
  const identity = () => [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false })?.ino).join();
  const first = identity();
  return () => identity() === first;
}
