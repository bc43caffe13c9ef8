/** Keys that only one holder can have: a send's retry keys, and an effect's `once`. */
import sql, { join } from "sql-template-tag";
import type { Change, Database, Statement } from "./database.js";

export interface Claim {
  key: string;
  /** The id of a task or of a reply. */
  holder: string;
  /** For a retry key, which of the owner's messages to the task it was, from 1. */
  place: number;
  at: number;
}

/** The `place` of a retry key held by a reply. */
export const IN_REPLY = -1;
/** The `place` of a `once`. */
export const ONCE = -2;

const TAKE: Statement = {
  kind: "insert",
  table: "claims",
  key: ["key"],
  columns: { key: "text", holder: "text", place: "integer", at: "integer" },
};

/** Refused when the key is held. */
export function takeClaim({ key, holder, place, at }: Claim): Change {
  return { statement: TAKE, values: [key, holder, place, at] };
}

export function releaseClaim(key: string, holder: string): Change {
  return { query: sql`DELETE FROM claims WHERE key = ${key} AND holder = ${holder}` };
}

export function findClaims(database: Database, keys: readonly string[]): Promise<Claim[]> {
  return database.read(sql`SELECT key, holder, place, at FROM claims WHERE key IN (${join(keys)})`);
}
