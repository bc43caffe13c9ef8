/** A task's encrypted credentials: the tokens and state of an OAuth sign-in, and the caller's own token. */
import sql from "sql-template-tag";
import type { Change, Database, Statement } from "./database.js";
import { readCredential } from "./journal.js";
import { asKey } from "./task-rows.js";

export interface CredentialRow {
  task: string;
  slot: string;
}

const PUT: Statement = {
  kind: "replace",
  table: "credentials",
  key: ["task_id", "slot"],
  columns: { task_id: "text", slot: "text", sealed: "text" },
};

const matching = ({ task, slot }: CredentialRow, expected?: string) =>
  sql`task_id = ${task} AND slot = ${asKey(slot)} AND ${expected === undefined ? sql`TRUE` : sql`sealed = ${expected}`}`;

export function putCredentialRow({ task, slot }: CredentialRow, sealed: string): Change {
  return { statement: PUT, values: [task, asKey(slot), sealed] };
}

/** Rejected if the row has been erased or, with `expected`, if it holds another value. */
export function updateCredentialRow(row: CredentialRow, sealed: string, expected?: string): Change {
  return { query: sql`UPDATE credentials SET sealed = ${sealed} WHERE ${matching(row, expected)}`, required: true };
}

export function dropCredentialRow(row: CredentialRow, expected?: string): Change {
  return { query: sql`DELETE FROM credentials WHERE ${matching(row, expected)}` };
}

/** The caller's token is kept for token exchange, when the task calls a peer. */
const CALLER_TOKEN = "authority";

export const putCallerToken = (task: string, sealed: string) => putCredentialRow({ task, slot: CALLER_TOKEN }, sealed);

export const readCallerToken = (database: Database, task: string) => readCredential(database, task, CALLER_TOKEN);
