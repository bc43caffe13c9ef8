/**
 * Changes to the encrypted rows that an OAuth sign-in stores among a task's credentials, and that are erased with them.
 */
import sql from "sql-template-tag";
import type { Change } from "./database.js";
import { asKey } from "./task-rows.js";

export interface CredentialRow {
  task: string;
  slot: string;
}

const at = ({ task, slot }: CredentialRow) => sql`task_id = ${task} AND slot = ${asKey(slot)}`;

export function putRow({ task, slot }: CredentialRow, sealed: string): Change {
  return {
    query: sql`INSERT INTO credentials (task_id, slot, sealed) VALUES (${task}, ${asKey(slot)}, ${sealed})
      ON CONFLICT (task_id, slot) DO UPDATE SET sealed = excluded.sealed`,
  };
}

/** Rejected if the row has been erased or, with `expected`, if it holds another value. */
export function updateRow(row: CredentialRow, sealed: string, expected?: string): Change {
  const unchanged = expected === undefined ? sql`TRUE` : sql`sealed = ${expected}`;
  return { query: sql`UPDATE credentials SET sealed = ${sealed} WHERE ${at(row)} AND ${unchanged}`, required: true };
}

export function dropRow(row: CredentialRow, expected?: string): Change {
  const unchanged = expected === undefined ? sql`TRUE` : sql`sealed = ${expected}`;
  return { query: sql`DELETE FROM credentials WHERE ${at(row)} AND ${unchanged}` };
}
