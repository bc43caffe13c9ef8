import Sqlite from "better-sqlite3";
import { LRUCache } from "lru-cache";

export type Prepared = Sqlite.Statement<unknown[]>;

/** Opens the file with the settings that durability and erasure rest on. */
export function connect(path: string): Sqlite.Database {
  const db = new Sqlite(path, { timeout: 5000 });
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = FULL");
  // macOS only: there a plain fsync stops at the drive's cache.
  db.pragma("fullfsync = ON");
  db.pragma("secure_delete = ON");
  // In pages. Commits wait for a checkpoint; fewer and longer ones write each busy page less often.
  db.pragma("wal_autocheckpoint = 4000");
  db.pragma("journal_size_limit = 67108864");
  return db;
}

/** Prepares each SQL text once. */
export function preparer(db: Sqlite.Database): (text: string) => Prepared {
  const cache = new LRUCache<string, Prepared>({ max: 500, memoMethod: (text) => db.prepare(text) });
  return (text) => cache.memo(text);
}
