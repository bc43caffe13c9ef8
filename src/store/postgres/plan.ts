/** Groups a batch's changes into a few multi-row statements, and orders them. */
import type { Sql } from "sql-template-tag";
import type { Refusal, Statement, Value, Write } from "../database.js";
import { type Compiled, compile } from "./statements.js";

/** A row for a prepared statement, with its position in the batch. */
export interface Row extends Refusal {
  key: string;
  values: Value[];
}

export type RowsStep = { compiled: Compiled; rows: Row[] };
export type QueryStep = Refusal & { query: Sql; required: boolean };
export type Step = RowsStep | QueryStep;

interface Round {
  rows: Map<Statement, Row[]>;
  queries: QueryStep[];
}

/**
 * Changes are split into rounds. A round runs its prepared rows, one statement at a time, and then its queries. A row
 * that may depend on an earlier change in its write goes into a later round: that is, a row after a query, or after
 * another statement on the same table.
 *
 * Within a round, every node locks tables and keys in the same order, which prevents deadlocks.
 */
export function plan(batch: readonly Write[]): Step[] {
  const rounds: Round[] = [];
  for (let write = 0; write < batch.length; write++) {
    const changes = batch[write] as Write;
    for (let change = 0, number = 0, start = 0; change < changes.length; change++) {
      const next = changes[change] as Write[number];
      if ("statement" in next && depends(next.statement, changes, start, change)) {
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
      const row = { write, change, values, key: compile(statement).keyOf(values) };
      const others = rows.get(statement);
      if (others) others.push(row);
      else rows.set(statement, [row]);
    }
  }
  return rounds.flatMap(({ rows, queries }) => [
    ...Array.from(rows, ([statement, its]) => stepOf(statement, its)).sort((a, b) =>
      compare(a.compiled.rank, b.compiled.rank),
    ),
    ...queries,
  ]);
}

function depends(statement: Statement, changes: Write, start: number, end: number): boolean {
  for (let at = end - 1; at >= start; at--) {
    const earlier = changes[at] as Write[number];
    if ("query" in earlier) return true;
    // Everything before that change was already checked against this statement.
    if (earlier.statement === statement) return statement.kind === "advance";
    if (earlier.statement.table === statement.table) return true;
  }
  return false;
}

function stepOf(statement: Statement, rows: Row[]): RowsStep {
  rows.sort((a, b) => compare(a.key, b.key));
  // An upsert cannot change a row twice. The sort is stable, so the last value given is kept.
  const kept = statement.kind === "replace" ? rows.filter((row, at) => row.key !== rows[at + 1]?.key) : rows;
  return { compiled: compile(statement), rows: kept };
}

const compare = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);
