/**
 * The latest commits are in the `-wal` file, and SQLite takes on trust whichever one it finds. Without its own, a store
 * would lose them in silence. With another's, it would be overwritten.
 */
import { randomInt } from "node:crypto";
import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { StoreError } from "../database.js";

/** Offsets in the file's header. */
const HEADER = { writeVersion: 18, applicationId: 68, length: 100 };
const WAL_VERSION = 2;

/** File locks belong to the whole process, and closing any descriptor of a file drops them. So each is read only once. */
const opened = new Set<string>();

export const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Gives a new file a number of its own, by which its `-wal` is known later. */
export function mark(path: string): void {
  const db = new Sqlite(path);
  try {
    db.transaction(() => sizeOf(path) > 0 || db.pragma(`application_id = ${randomInt(1, 2 ** 31)}`)).immediate();
  } finally {
    db.close();
  }
}

/** Throws, with no file changed, unless the files that are there belong together. */
export function checkPairing(path: string): void {
  const refusal = (problem: string) => new StoreError("STORE_DAMAGED", `Cannot open the store ${path}: ${problem}`);
  // SQLite makes the -shm after the -wal, and removes it first. It is asked for twice, since a process may do either now.
  if (existsSync(`${path}-shm`) && !existsSync(`${path}-wal`) && existsSync(`${path}-shm`))
    throw refusal(
      "its -wal file, which holds the latest commits, is missing. Put it back, or delete the -shm file to go on without them",
    );
  if (sizeOf(`${path}-wal`) > 0 && sizeOf(path) === 0)
    throw refusal(
      "it is missing or empty, but its -wal file is there. Put it back, or delete the -wal and -shm files to begin anew",
    );
  if (!opened.has(path) && sizeOf(`${path}-wal`) > 0 && !ownsWal(path))
    throw refusal(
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
  // A backup has never had a WAL.
  if (header[HEADER.writeVersion] !== WAL_VERSION) return false;
  // This sees the header as the WAL has it. A connection that only reads copies nothing into the file when it closes.
  const db = new Sqlite(path, { readonly: true });
  try {
    return db.pragma("application_id", { simple: true }) === header.readInt32BE(HEADER.applicationId);
  } finally {
    db.close();
  }
}

/** Gives a function that says whether the file and its WAL are still the ones that have these names now. */
export function watchFiles(path: string): () => boolean {
  const identity = () => [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false })?.ino).join();
  const first = identity();
  return () => identity() === first;
}
