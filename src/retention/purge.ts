/** Counts or deletes all the rows of a selection. */
import sql, { raw } from "sql-template-tag";
import { idsOf } from "../store/sql-lists.js";
import { deleteBy, type Keeping, removeTasks } from "./remove.js";
import type { Selection } from "./selection.js";
import { namesOf, OF_OWNER, OF_TENANT, PASSING } from "./tables.js";

/** `unfinished` and `unknown` are subsets of `tasks`. */
export type Tally = Record<"tasks" | "unfinished" | "unknown" | keyof typeof OF_OWNER, number>;

const noTally = (): Tally => ({ tasks: 0, unfinished: 0, unknown: 0, replies: 0, pseudonyms: 0 });

export interface PurgeOptions {
  /** The store to delete from. Without it, the rows are only counted. */
  from?: Keeping;
  /** Skips tasks and replies with lower ids. */
  after?: string;
  tally?: Tally;
}

export async function purge(selection: Selection, { from, after = "", tally = noTally() }: PurgeOptions = {}) {
  for await (const tasks of selection.tasks(after)) {
    tally.tasks += tasks.length;
    tally.unfinished += tasks.filter(({ outcome }) => outcome === null).length;
    tally.unknown += tasks.filter(({ outcome }) => outcome === "unknown").length;
    if (from) await removeTasks(from, idsOf(tasks), Date.now());
  }
  for (const table of namesOf(OF_OWNER)) {
    for await (const rows of selection.owned(table, after)) {
      tally[table] += rows.length;
      await from?.commits.commit([deleteBy(table, OF_OWNER[table].key, idsOf(rows))]);
    }
  }
  for (const table of OF_TENANT) {
    for (const tenant of await selection.tenantsIn(table))
      await from?.commits.commit([deleteBy(table, "tenant", [tenant])]);
  }
  await from?.commits.commit(PASSING.map((table) => ({ query: sql`DELETE FROM ${raw(table)}` })));
  return tally;
}
