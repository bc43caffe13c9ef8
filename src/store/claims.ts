/** A claim gives one task or reply exclusive use of a key: a message's idempotency key, or an effect's `once` key. */
import sql, { join } from "sql-template-tag";
import type { Change, Database, Statement } from "./database.js";

export interface Claim {
  key: string;
  /** The id of a task or of a reply. */
  holder: string;
  /** For an idempotency key, the number of the message within the task, from 1. */
  place: number;
  at: number;
}

/** The `place` of an idempotency key that a reply holds. */
export const IN_REPLY = -1;
/** The `place` of a `once` key. */
export const ONCE = -2;

const ADD_CLAIM: Statement = {
  kind: "insert",
  table: "claims",
  key: ["key"],
  columns: { key: "text", holder: "text", place: "integer", at: "integer" },
};

/** The change is rejected if the key is already claimed. */
export function takeClaim({ key, holder, place, at }: Claim): Change {
  return { statement: ADD_CLAIM, values: [key, holder, place, at] };
}

export function releaseClaim(key: string, holder: string): Change {
  return { query: sql`DELETE FROM claims WHERE key = ${key} AND holder = ${holder}` };
}

export function findClaims(database: Database, keys: readonly string[]): Promise<Claim[]> {
  return database.read(sql`SELECT key, holder, place, at FROM claims WHERE key IN (${join(keys)})`);
}
