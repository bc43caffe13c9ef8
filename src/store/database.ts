/** What a database must do for the store. Everything above this file is the same on every database. */
import type { Sql } from "sql-template-tag";
import type { StoreHealth } from "./health.js";

export type Value = string | number | null;

/**
 * A one-row change that each database prepares in its own fastest form.
 *
 * - `insert` is refused when the key exists; `keep` then leaves the old row, and `replace` overwrites it.
 * - `advance` updates a row whose `version` is one below the new one, and is refused otherwise.
 */
export interface Statement {
  kind: "insert" | "keep" | "replace" | "advance";
  table: string;
  /** In the order of a change's values. */
  columns: Record<string, "text" | "integer">;
  key: readonly string[];
}

/** A prepared row, or any SQL. SQL that is `required` is refused when it changes no row. */
export type Change = { statement: Statement; values: Value[] } | { query: Sql; required?: boolean };

/** Changes that happen together or not at all. */
export type Write = readonly Change[];

/** The place in a batch of a refused write, and of the first change in it that was refused. */
export interface Refusal {
  write: number;
  change: number;
}

/** Hints between nodes that something changed. One may be lost, so whoever listens also polls. */
export interface Signals {
  publish(topic: string, key: string): void;
  subscribe(topic: string, listener: (key: string) => void): void;
}

/** Renews a node's lease for a while after its heartbeats have stopped, as they do when the event loop is blocked. */
export interface LeaseKeeper {
  heartbeat(node: string, lease: number): void;
}

export interface Database {
  /** The database's own time in milliseconds since the epoch, as an SQL expression. */
  readonly now: Sql;
  readonly signals: Signals;
  /** Whether an UPDATE rewrites the index entries of every column that it names, even one whose value is the same. */
  readonly reindexesUnchanged?: boolean | undefined;
  /** Absent where no other process could take a lease over. */
  readonly leaseKeeper?: LeaseKeeper | undefined;
  /** Kept by `openDatabase`, around the driver. */
  readonly health?: StoreHealth;
  /** Reads committed rows. Integers come back as numbers. */
  read<Row>(query: Sql): Promise<Row[]>;
  /**
   * Commits a batch durably, in one transaction, and gives no refusals. If any write is refused, nothing is committed.
   * It throws only when this process will never see the batch committed; after a crash, the next one may. Batches are
   * given one at a time, and the writes of one batch may be applied in any order. If the store has gone back in time
   * since the last batch, this one fails with the outage `restored`.
   */
  commit(batch: readonly Write[]): Promise<Refusal[]>;
  close(): Promise<void>;
}

/** A store that cannot be opened. The message says what the operator should do. */
export class StoreError extends Error {
  override readonly name = "StoreError";

  constructor(
    readonly code:
      | "STORE_DAMAGED"
      | "STORE_IN_USE"
      | "STORE_MIGRATED"
      | "STORE_NOT_EMPTY"
      | "STORE_TOO_NEW"
      | "STORE_UNREADABLE"
      | "WRONG_SECRET",
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
