import Sqlite from "better-sqlite3";
import { LRUCache } from "lru-cache";
import { CHECKPOINT_PAGES } from "./checkpoint.js";

export type PreparedStatement = Sqlite.Statement<unknown[]>;

/** Opens the file with the settings that durability and erasure depend on. */
export function connect(path: string): Sqlite.Database {
  const db = new Sqlite(path, { timeout: 5000 });
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = FULL");
  // Only affects macOS, where a plain fsync does not flush the drive's cache.
  db.pragma("fullfsync = ON");
  db.pragma("secure_delete = ON");
  db.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES.inCommit}`);
  db.pragma("journal_size_limit = 67108864");
  return db;
}

export function createStatementCache(db: Sqlite.Database): (text: string) => PreparedStatement {
  const cache = new LRUCache<string, PreparedStatement>({ max: 500, memoMethod: (text) => db.prepare(text) });
  return (text) => cache.memo(text);
}
