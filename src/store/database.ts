/** The interface that the SQLite and PostgreSQL drivers implement. Code that uses it is the same for both. */
import type { Sql } from "sql-template-tag";
import { CodedError } from "../protocol/errors.js";
import type { LargeText } from "../protocol/large-text.js";
import type { StoreHealth } from "./health.js";

/** `LargeText` can be a value only in a row for a `Statement`. It is read back as a string. */
export type SqlValue = string | number | null | LargeText;

/**
 * A single-row change, which each driver compiles to its own fastest SQL.
 *
 * - If the key exists, `insert` is rejected, `keep` leaves the old row, and `replace` overwrites it.
 * - `advance` updates a row whose `version` is one below the new one, and is rejected otherwise.
 */
export interface Statement {
  kind: "insert" | "keep" | "replace" | "advance";
  table: string;
  /** In the order of a change's values. */
  columns: Record<string, "text" | "integer">;
  key: readonly string[];
}

/** A row for a prepared statement, or arbitrary SQL. SQL that is `required` is rejected if it changes no row. */
export type Change = { statement: Statement; values: SqlValue[] } | { query: Sql; required?: boolean };

/** Changes that are applied atomically. */
export type Write = readonly Change[];

/** Identifies a rejected write by its index in the batch, and the index of its first rejected change. */
export interface RejectedWrite {
  write: number;
  change: number;
}

/** Best-effort notifications between nodes. They can be lost, so subscribers must also poll. */
export interface Signals {
  publish(topic: string, key: string): void;
  subscribe(topic: string, listener: (key: string) => void): void;
}

/** Keeps renewing a node's lease for a limited time when heartbeats stop because the event loop is blocked. */
export interface LeaseKeeper {
  heartbeat(node: string, lease: number): void;
}

export interface Database {
  /** The database's own time in milliseconds since the epoch, as an SQL expression. */
  readonly now: Sql;
  readonly signals: Signals;
  /** Whether an UPDATE rewrites the index entries of every column that it names, even one whose value is the same. */
  readonly reindexesUnchanged?: boolean | undefined;
  /** Whether a lock keeps every other server out of the store. */
  readonly hasOneServer?: boolean | undefined;
  /** Absent if no other process could take over a lease. */
  readonly leaseKeeper?: LeaseKeeper | undefined;
  /** Added by `openDatabase`, which wraps the driver. */
  readonly health?: StoreHealth;
  /** Reads committed rows. Integers come back as numbers. */
  read<Row>(query: Sql): Promise<Row[]>;
  /**
   * Commits a batch durably in one transaction and returns an empty list. If any write is rejected, commits nothing and
   * returns the rejections. It throws only if this process will never see the batch committed; after a crash, the next
   * process may. Pass one batch at a time. The writes in a batch may be applied in any order. If the store has been
   * restored from a backup since the last batch, the commit fails with the outage `restored`.
   */
  commit(batch: readonly Write[]): Promise<RejectedWrite[]>;
  close(): Promise<void>;
}

type StoreErrorCode =
  | "STORE_DAMAGED"
  | "STORE_IN_USE"
  | "STORE_MIGRATED"
  | "STORE_NOT_EMPTY"
  | "STORE_TOO_NEW"
  | "STORE_UNREADABLE"
  | "WRONG_SECRET";

/** A store that cannot be opened. The message says what the operator should do. */
export class StoreError extends CodedError<StoreErrorCode> {
  override readonly name = "StoreError";
}
