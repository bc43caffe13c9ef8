/** Stores a caller's encrypted token with the task's credentials, for token exchange when the task calls a peer. */
import type { Change, Database, Statement } from "./database.js";
import { readCredential } from "./journal.js";
import { asKey } from "./task-rows.js";

const SLOT = "authority";

const PUT_TOKEN: Statement = {
  kind: "replace",
  table: "credentials",
  key: ["task_id", "slot"],
  columns: { task_id: "text", slot: "text", sealed: "text" },
};

export function keepToken(task: string, sealed: string): Change {
  return { statement: PUT_TOKEN, values: [task, asKey(SLOT), sealed] };
}

export function keptToken(database: Database, task: string): Promise<string | undefined> {
  return readCredential(database, task, SLOT);
}
