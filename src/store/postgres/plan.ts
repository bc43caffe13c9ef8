/** Groups a batch's changes into a few multi-row statements, and orders them. */
import type { Sql } from "sql-template-tag";
import type { RejectedWrite, SqlValue, Statement, Write } from "../database.js";
import { compile, type PostgresStatement } from "./statements.js";

/** A row for a prepared statement, with its position in the batch. */
export interface PlannedRow extends RejectedWrite {
  values: SqlValue[];
}

export type RowsStep = { compiled: PostgresStatement; rows: PlannedRow[] };
export type QueryStep = RejectedWrite & { query: Sql; required: boolean };
export type BatchStep = RowsStep | QueryStep;

interface Round {
  rows: Map<Statement, PlannedRow[]>;
  queries: QueryStep[];
}

/**
 * Changes are split into rounds. A round runs its prepared rows, one statement at a time, and then its queries. A row
 * that may depend on an earlier change in its write goes into a later round: that is, a row after a query, or after
 * another statement on the same table.
 *
 * Within a round, every node locks tables and keys in the same order, which prevents deadlocks.
 */
export function planBatch(batch: readonly Write[]): BatchStep[] {
  const rounds: Round[] = [];
  for (let write = 0; write < batch.length; write++) {
    const changes = batch[write] as Write;
    for (let change = 0, number = 0, start = 0; change < changes.length; change++) {
      const next = changes[change] as Write[number];
      if ("statement" in next && dependsOnEarlier(next.statement, changes, start, change)) {
        number++;
        start = change;
      }
      rounds[number] ??= { rows: new Map(), queries: [] };
      const { rows, queries } = rounds[number] as Round;
      if ("query" in next) {
        queries.push({ write, change, query: next.query, required: next.required === true });
        continue;
      }
      const { statement, values } = next;
      const row = { write, change, values };
      const others = rows.get(statement);
      if (others) others.push(row);
      else rows.set(statement, [row]);
    }
  }
  return rounds.flatMap(({ rows, queries }) => [
    ...Array.from(rows, ([statement, planned]) => toRowsStep(statement, planned)).sort((a, b) =>
      compare(a.compiled.lockOrder, b.compiled.lockOrder),
    ),
    ...queries,
  ]);
}

function dependsOnEarlier(statement: Statement, changes: Write, start: number, end: number): boolean {
  for (let at = end - 1; at >= start; at--) {
    const earlier = changes[at] as Write[number];
    if ("query" in earlier) return true;
    // Everything before that change was already checked against this statement.
    if (earlier.statement === statement) return statement.kind === "advance";
    if (earlier.statement.table === statement.table) return true;
  }
  return false;
}

function toRowsStep(statement: Statement, rows: PlannedRow[]): RowsStep {
  const compiled = compile(statement);
  const byKey = (a: PlannedRow, b: PlannedRow) => {
    for (const column of compiled.keyColumns) {
      const ours = a.values[column] as string | number;
      const theirs = b.values[column] as string | number;
      if (ours !== theirs) return ours < theirs ? -1 : 1;
    }
    return 0;
  };
  rows.sort(byKey);
  // An upsert cannot change a row twice. The sort is stable, so the last value given is kept.
  const isLast = (row: PlannedRow, at: number) =>
    at === rows.length - 1 || byKey(row, rows[at + 1] as PlannedRow) !== 0;
  return { compiled, rows: statement.kind === "replace" ? rows.filter(isLast) : rows };
}

const compare = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);
