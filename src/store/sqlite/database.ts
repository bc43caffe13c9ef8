import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type Sqlite from "better-sqlite3";
import { raw, type Sql } from "sql-template-tag";
import { type Database, type Refusal, type Signals, unavailable, type Write } from "../database.js";
import { type Applied, applier, type FlatBatch, flattener } from "./batch.js";
import { type Prepared, preparer } from "./connection.js";

/** Failures of the disk or the file, as against those of one statement. */
const OUTAGE = /^SQLITE_(FULL|IOERR|BUSY|READONLY|CANTOPEN|CORRUPT|NOMEM)/;

/** A batch this small, on a disk this quick, is committed sooner than two threads can wake each other. */
const INLINE = { writes: 3, characters: 64 * 1024, milliseconds: 1 };

/** Reads on the calling thread, which WAL never blocks, and under load writes on a thread of its own. */
export class SqliteDatabase implements Database {
  readonly now = raw("CAST(unixepoch('subsec') * 1000 AS INTEGER)");
  /** There is no other node to tell. */
  readonly signals: Signals = { publish() {}, subscribe() {} };
  private readonly prepare: (text: string) => Prepared;
  private readonly flatten = flattener();
  private readonly apply: (batch: FlatBatch) => Applied;
  private writer: Worker | undefined;
  private answer: ((applied: Applied) => void) | undefined;
  /** A moving average of the time that a batch takes, in milliseconds. */
  private pace = 0;
  /** A moving average of a batch's writes. */
  private load = 0;

  constructor(
    private readonly db: Sqlite.Database,
    private readonly release: () => void,
  ) {
    this.prepare = preparer(db);
    this.apply = applier(db);
  }

  async read<Row>(query: Sql): Promise<Row[]> {
    return this.prepare(query.sql).all(...query.values) as Row[];
  }

  async commit(batch: readonly Write[]): Promise<Refusal[]> {
    const flat = this.flatten(batch);
    const started = performance.now();
    this.load += (batch.length - this.load) / 8;
    const quiet = Math.max(this.load, batch.length) <= INLINE.writes && this.pace < INLINE.milliseconds;
    const applied = quiet && isSmall(flat) ? this.apply(flat) : await this.applyOnThread(flat);
    this.pace += (performance.now() - started - this.pace) / 64;
    if (Array.isArray(applied)) return applied;
    const error = Object.assign(new Error(applied.message), { code: applied.code });
    throw OUTAGE.test(applied.code) ? unavailable(error) : error;
  }

  async close(): Promise<void> {
    this.writer?.postMessage(null);
    if (this.writer) await once(this.writer, "exit");
    this.release();
  }

  private applyOnThread(batch: FlatBatch): Promise<Applied> {
    // An error event is left unhandled: without its writer the process must end, and recover on start.
    this.writer ??= new Worker(createRequire(import.meta.url).resolve("#sqlite-writer"), {
      workerData: this.db.name,
      execArgv: process.execArgv.filter((flag) => flag.startsWith("--cpu-prof")),
    }).on("message", (applied: Applied) => this.answer?.(applied));
    this.writer.postMessage(batch);
    return new Promise((resolve) => {
      this.answer = resolve;
    });
  }
}

function isSmall({ values }: FlatBatch): boolean {
  let characters = 0;
  for (const value of values) characters += typeof value === "string" ? value.length : 8;
  return characters <= INLINE.characters;
}
