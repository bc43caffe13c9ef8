/** A claim gives one task or reply exclusive use of a key: a message's idempotency key, or an effect's `once` key. */
import sql, { join } from "sql-template-tag";
import type { Change, Database, Statement } from "./database.js";
import type { TaskRecord } from "./task-record.js";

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
/** The `place` of a retried task's id. */
const RETRY = -3;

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

/** The change is rejected unless `from` holds the key. */
export function moveClaim(key: string, from: string, to: string): Change {
  return { query: sql`UPDATE claims SET holder = ${to} WHERE key = ${key} AND holder = ${from}`, required: true };
}

const REPLACE_CLAIM: Statement = { ...ADD_CLAIM, kind: "replace" };

/** Makes a retry the holder of the first task's id, which its callback URLs contain. That task may be deleted first. */
export function putLatestRetry({ id, firstId, createdAt }: Pick<TaskRecord, "id" | "firstId" | "createdAt">): Change {
  return { statement: REPLACE_CLAIM, values: [`retry ${firstId}`, id, RETRY, createdAt] };
}

/** Returns the id of the latest retry of a task, if it has any. */
export async function findLatestRetry(database: Database, firstId: string): Promise<string | undefined> {
  return (await findClaims(database, [`retry ${firstId}`]))[0]?.holder;
}

export function findClaims(database: Database, keys: readonly string[]): Promise<Claim[]> {
  return database.read(sql`SELECT key, holder, place, at FROM claims WHERE key IN (${join(keys)})`);
}
