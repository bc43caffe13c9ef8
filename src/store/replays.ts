/** Single-use values, remembered across restarts and nodes. */
import sql from "sql-template-tag";
import type { Statement } from "./database.js";
import type { Storage } from "./store.js";

const SPEND: Statement = {
  kind: "insert",
  table: "replays",
  key: ["key"],
  columns: { key: "text", expires_at: "integer" },
};

/** Bounds the time for which a sweep holds up other writes. */
const SWEEP_ROWS = 2000;

export class Replays {
  constructor(private readonly storage: Storage) {}

  /** True for exactly one claim of a key, once that is durable. A key is a hash, of which 132 bits are kept. */
  async claim(key: string, expiresAt: number): Promise<boolean> {
    return !(await this.storage.commits.commit([{ statement: SPEND, values: [key.slice(0, 22), expiresAt] }]));
  }

  /** Forgets what has expired. */
  async sweep(now: number): Promise<void> {
    const { database, commits } = this.storage;
    const expired = (limit: number) => sql`SELECT key FROM replays WHERE expires_at < ${now} LIMIT ${limit}`;
    while ((await database.read(expired(1))).length > 0) {
      await commits.commit([{ query: sql`DELETE FROM replays WHERE key IN (${expired(SWEEP_ROWS)})` }]);
    }
  }
}
