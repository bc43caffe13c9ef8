import type Sqlite from "better-sqlite3";
import { raw, type Sql } from "sql-template-tag";
import type { Database, RejectedWrite, Signals, Write } from "../database.js";
import { Outage } from "../outage.js";
import { LATEST_RESTORE } from "../restore/restores.js";
import { type BatchResult, createApplier, createFlattener, type FlatBatch } from "./batch.js";
import { watchWal } from "./checkpoint.js";
import { createStatementCache, type PreparedStatement } from "./connection.js";
import { classifyError } from "./errors.js";
import { type Job, WriterThread } from "./thread.js";
import { watchFiles } from "./wal-pairing.js";

/** Below these limits, committing on the calling thread is faster than a round trip to the writer thread. */
const INLINE = { writes: 3, characters: 64 * 1024, milliseconds: 1 };
/** How long the event loop may block on another process's lock before the batch goes to the writer thread. */
const INLINE_WAIT_MS = 50;
const CHECK_FILES_MS = 250;

/** The SQLite driver. Reads run on the calling thread, since WAL never blocks them. Under load, writes use a worker. */
export class SqliteDatabase implements Database {
  readonly now = raw("CAST(unixepoch('subsec') * 1000 AS INTEGER)");
  /** SQLite has only one node, so there is nobody to notify. */
  readonly signals: Signals = { publish() {}, subscribe() {} };
  readonly reindexesUnchanged = true;
  readonly hasOneServer = true;
  private readonly prepare: (text: string) => PreparedStatement;
  private readonly flatten = createFlattener();
  private readonly apply: (batch: FlatBatch) => BatchResult;
  private readonly writer: WriterThread;
  private readonly checkpointer: WriterThread;
  private readonly isCheckpointDue: () => boolean;
  private checkpointing: Promise<void> | undefined;
  private readonly inPlace: () => boolean;
  private knownRestore: number;
  private checkedAt = 0;
  /** A moving average of the time that a batch takes, in milliseconds. */
  private averageMs = 0;
  /** A moving average of the number of writes in a batch. */
  private averageWrites = 0;

  constructor(
    private readonly db: Sqlite.Database,
    private readonly release: () => void,
  ) {
    db.pragma(`busy_timeout = ${INLINE_WAIT_MS}`);
    this.prepare = createStatementCache(db);
    this.apply = createApplier(db);
    this.writer = new WriterThread(db.name);
    this.checkpointer = new WriterThread(db.name);
    this.isCheckpointDue = watchWal(db);
    this.inPlace = watchFiles(db.name);
    this.knownRestore = db.prepare(LATEST_RESTORE.sql).pluck().get() as number;
  }

  async read<Row>(query: Sql): Promise<Row[]> {
    try {
      return this.prepare(query.sql).all(...query.values) as Row[];
    } catch (error) {
      throw this.wrapIfOutage(error as NodeJS.ErrnoException);
    }
  }

  async commit(batch: readonly Write[]): Promise<RejectedWrite[]> {
    const flat = this.flatten(batch, this.knownRestore);
    const started = performance.now();
    if (started - this.checkedAt > CHECK_FILES_MS) this.checkFiles();
    this.checkpointIfDue();
    this.averageWrites += (batch.length - this.averageWrites) / 8;
    const quiet = Math.max(this.averageWrites, batch.length) <= INLINE.writes && this.averageMs < INLINE.milliseconds;
    let applied = quiet && isSmall(flat) ? this.apply(flat) : undefined;
    if (!applied || ("code" in applied && applied.code.startsWith("SQLITE_BUSY"))) {
      applied = await this.runIn(this.writer, flat);
    }
    this.averageMs += (performance.now() - started - this.averageMs) / 64;
    if (Array.isArray(applied)) return applied;
    if ("restore" in applied) {
      this.knownRestore = applied.restore;
      throw new Outage("restored", undefined);
    }
    throw this.wrapIfOutage(Object.assign(new Error(applied.message), { code: applied.code }));
  }

  async close(): Promise<void> {
    await this.checkpointing;
    await this.checkpointer.close();
    await this.writer.close();
    this.release();
  }

  private checkpointIfDue(): void {
    if (this.checkpointing || !this.isCheckpointDue()) return;
    this.checkpointing = this.runIn(this.checkpointer, "checkpoint").then(() => {
      this.checkpointing = undefined;
    });
  }

  /** A thread opens the store by its path, which must still lead to the same file. */
  private runIn(thread: WriterThread, job: Job): Promise<BatchResult> {
    if (!thread.started) this.checkFiles();
    return thread.run(job);
  }

  /** Fails if the file was moved or deleted. Writes to a deleted file succeed, but would be lost at the next start. */
  private checkFiles(): void {
    const inPlace = this.inPlace();
    this.checkedAt = inPlace ? performance.now() : Number.NEGATIVE_INFINITY;
    if (inPlace) return;
    // If only the WAL was deleted, a checkpoint saves its contents.
    this.db.pragma("wal_checkpoint(FULL)");
    throw new Outage("moved", new Error(`${this.db.name} or its -wal file is not the one that was opened. Restart`));
  }

  /** Wraps an error in an `Outage` if it indicates one. */
  private wrapIfOutage(error: NodeJS.ErrnoException): Error {
    const trouble = classifyError(error.code ?? "", this.db.name);
    return trouble ? new Outage(trouble, error) : error;
  }
}

function isSmall({ values, transfer }: FlatBatch): boolean {
  if (transfer.length > 0) return false;
  let characters = 0;
  for (const value of values) characters += typeof value === "string" ? value.length : 8;
  return characters <= INLINE.characters;
}
