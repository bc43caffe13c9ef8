/** Replay protection: records single-use values, such as signature nonces, across restarts and nodes. */
import { setImmediate } from "node:timers/promises";
import sql from "sql-template-tag";
import type { Principal } from "./audit-record.js";
import type { Database, Statement } from "./database.js";
import type { Storage } from "./store.js";

const ADD_KEY: Statement = {
  kind: "insert",
  table: "replays",
  key: ["key"],
  columns: { key: "text", expires_at: "integer" },
};

/** Rows per step of a sweep, which limits how long the sweep blocks other writes. */
const SWEEP_ROWS = 2000;

export class ReplayStore {
  constructor(private readonly storage: Storage) {}

  /** Returns true for only the first claim of a key, once that is durable. The key is a hash, truncated to 132 bits. */
  async claim(key: string, expiresAt: number): Promise<boolean> {
    return !(await this.storage.commits.commit([{ statement: ADD_KEY, values: [key.slice(0, 22), expiresAt] }]));
  }

  /** Deletes expired keys. Scans in key order, because an index on expiry would slow every claim. */
  async sweep(now: number): Promise<void> {
    const { database, commits } = this.storage;
    for (let after = ""; ; await setImmediate()) {
      const [page] = await database.read<{ last_key: string | null; soonest: number }>(sql`
        SELECT max(key) AS last_key, min(expires_at) AS soonest
        FROM (SELECT key, expires_at FROM replays WHERE key > ${after} ORDER BY key LIMIT ${SWEEP_ROWS}) AS page`);
      if (!page?.last_key) return;
      const query = sql`DELETE FROM replays WHERE key > ${after} AND key <= ${page.last_key} AND expires_at < ${now}`;
      if (page.soonest < now) await commits.commit([{ query }]);
      after = page.last_key;
    }
  }
}

/** Console sessions are stateless cookies, so a sign-out is stored until the cookie would have expired. */
const signOutKey = (session: string) => `signed out ${session}`;

export async function signOut(
  { commits }: Storage,
  by: Principal & { credentialId: string; expiresAt: number },
): Promise<void> {
  const query = sql`INSERT INTO replays (key, expires_at) VALUES (${signOutKey(by.credentialId)}, ${by.expiresAt}) ON CONFLICT DO NOTHING`;
  await commits.commit([{ query }], [{ action: "console.sign_out", by }]);
}

export async function hasSignedOut(database: Database, session: string): Promise<boolean> {
  return (await database.read(sql`SELECT 1 FROM replays WHERE key = ${signOutKey(session)}`)).length > 0;
}
