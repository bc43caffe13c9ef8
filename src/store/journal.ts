/** Stores a task's journal, which holds the results that a replay reuses, and its encrypted credentials. */
import sql, { empty, join } from "sql-template-tag";
import { toJsonText } from "../protocol/large-text.js";
import type { Change, Database, Statement } from "./database.js";
import { asKey } from "./task-rows.js";

/** The key of a journal entry. `T` is the type of the entry's value. */
export type Slot<T = unknown> = string & { readonly holds?: T };

export interface JournalEntry<T = unknown> {
  /** Replay returns results in this order, so that a race has the same winner every time. */
  order: number;
  /** When the entry was stored. For display only. */
  at?: number;
  value: T;
}

const PUT_ENTRY: Statement = {
  kind: "replace",
  table: "journal",
  key: ["task_id", "slot"],
  columns: { task_id: "text", slot: "text", entry: "text" },
};

const ADD_ENTRY: Statement = { ...PUT_ENTRY, kind: "insert" };

/** With `first`, the change is rejected if the slot already has an entry. */
export function putEntry(task: string, slot: string, entry: JournalEntry, first = false): Change {
  // `value` comes last, so that `order` and `at` can be read from the start of a large entry.
  const json = toJsonText({ order: entry.order, at: Date.now(), value: entry.value });
  return { statement: first ? ADD_ENTRY : PUT_ENTRY, values: [task, asKey(slot), json] };
}

export function dropEntry(task: string, slot: string): Change {
  return { query: sql`DELETE FROM journal WHERE task_id = ${task} AND slot = ${asKey(slot)}` };
}

/** Reads all of a task's entries, or only those in `slots`. */
export async function readJournal(
  database: Database,
  task: string,
  slots?: readonly Slot[],
): Promise<Map<string, JournalEntry>> {
  const among = slots ? sql`AND slot IN (${join(slots.map(asKey))})` : empty;
  const rows = await database.read<{ slot: string; entry: string }>(
    sql`SELECT slot, entry FROM journal WHERE task_id = ${task} ${among}`,
  );
  return new Map(rows.map(({ slot, entry }) => [JSON.parse(slot), JSON.parse(entry)]));
}

export async function readEntry<T>(
  database: Database,
  task: string,
  slot: Slot<T>,
): Promise<JournalEntry<T> | undefined> {
  return (await readJournal(database, task, [slot])).get(slot) as JournalEntry<T> | undefined;
}

export function putCredential(task: string, slot: string, sealed: string): Change {
  return { query: sql`INSERT INTO credentials (task_id, slot, sealed) VALUES (${task}, ${asKey(slot)}, ${sealed})` };
}

export async function readCredential(database: Database, task: string, slot: string): Promise<string | undefined> {
  const [row] = await database.read<{ sealed: string }>(
    sql`SELECT sealed FROM credentials WHERE task_id = ${task} AND slot = ${asKey(slot)}`,
  );
  return row?.sealed;
}

export function eraseCredentials(task: string): Change {
  return { query: sql`DELETE FROM credentials WHERE task_id = ${task}` };
}
