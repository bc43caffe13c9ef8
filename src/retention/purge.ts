/** Counts or deletes all the rows of a selection. */
import sql, { raw } from "sql-template-tag";
import { dropStatesOf } from "../store/conversation-state.js";
import { toIds } from "../store/sql-helpers.js";
import { deleteBy, type RetentionStorage, removeTasks } from "./remove-tasks.js";
import type { Selection } from "./selection.js";
import { OWNER_TABLES, TENANT_TABLES, TRANSIENT_TABLES, tableNames } from "./tables.js";

/** `unfinished` and `unknown` are subsets of `tasks`. */
export type PurgeCounts = Record<"tasks" | "unfinished" | "unknown" | keyof typeof OWNER_TABLES, number>;

const emptyCounts = (): PurgeCounts => ({
  tasks: 0,
  unfinished: 0,
  unknown: 0,
  replies: 0,
  conversations: 0,
  pseudonyms: 0,
});

export interface PurgeOptions {
  /** The store to delete from. Without it, the rows are only counted. */
  from?: RetentionStorage;
  /** Skips tasks and replies with lower ids. */
  after?: string;
  tally?: PurgeCounts;
}

export async function purge(selection: Selection, { from, after = "", tally = emptyCounts() }: PurgeOptions = {}) {
  for await (const tasks of selection.tasks(after)) {
    tally.tasks += tasks.length;
    tally.unfinished += tasks.filter(({ outcome }) => outcome === null).length;
    tally.unknown += tasks.filter(({ outcome }) => outcome === "unknown").length;
    // A conversation's state may hold data of any of its tasks. An owner's states are counted and deleted below.
    if (selection.only?.kind !== "user" && selection.only?.kind !== "tenant")
      await from?.commits.commit([dropStatesOf(toIds(tasks))]);
    if (from) await removeTasks(from, toIds(tasks), Date.now());
  }
  for (const table of tableNames(OWNER_TABLES)) {
    for await (const rows of selection.owned(table, after)) {
      tally[table] += rows.length;
      await from?.commits.commit([deleteBy(table, OWNER_TABLES[table].key, toIds(rows))]);
    }
  }
  for (const table of TENANT_TABLES) {
    for (const tenant of await selection.tenantsIn(table))
      await from?.commits.commit([deleteBy(table, "tenant", [tenant])]);
  }
  await from?.commits.commit(TRANSIENT_TABLES.map((table) => ({ query: sql`DELETE FROM ${raw(table)}` })));
  return tally;
}
