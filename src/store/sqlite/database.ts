import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type Sqlite from "better-sqlite3";
import { raw, type Sql } from "sql-template-tag";
import { type Database, type Refusal, type Signals, unavailable, type Write } from "../database.js";
import { flattener } from "./batch.js";
import { type Prepared, preparer } from "./connection.js";
import type { WriterReply } from "./writer.js";

/** Failures of the disk or the file, as against those of one statement. */
const OUTAGE = /^SQLITE_(FULL|IOERR|BUSY|READONLY|CANTOPEN|CORRUPT|NOMEM)/;

/** Reads on the calling thread, which WAL never blocks, and writes on a thread of its own. */
export class SqliteDatabase implements Database {
  readonly now = raw("CAST(unixepoch('subsec') * 1000 AS INTEGER)");
  /** There is no other node to tell. */
  readonly signals: Signals = { publish() {}, subscribe() {} };
  private readonly prepare: (text: string) => Prepared;
  private readonly flatten = flattener();
  private readonly writer: Worker;
  private answer: ((reply: WriterReply) => void) | undefined;

  constructor(
    db: Sqlite.Database,
    private readonly release: () => void,
  ) {
    this.prepare = preparer(db);
    // An error event is left unhandled: without its writer the process must end, and recover on start.
    this.writer = new Worker(createRequire(import.meta.url).resolve("#sqlite-writer"), {
      workerData: db.name,
      execArgv: [],
    }).on("message", (reply: WriterReply) => this.answer?.(reply));
  }

  async read<Row>(query: Sql): Promise<Row[]> {
    return this.prepare(query.sql).all(...query.values) as Row[];
  }

  commit(batch: readonly Write[]): Promise<Refusal[]> {
    return new Promise((resolve, reject) => {
      this.answer = (reply) => {
        if (Array.isArray(reply)) return resolve(reply);
        const error = Object.assign(new Error(reply.message), { code: reply.code });
        reject(OUTAGE.test(reply.code) ? unavailable(error) : error);
      };
      this.writer.postMessage(this.flatten(batch));
    });
  }

  async close(): Promise<void> {
    this.writer.postMessage(null);
    await once(this.writer, "exit");
    this.release();
  }
}
