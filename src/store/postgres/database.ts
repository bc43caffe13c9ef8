import type pg from "pg";
import { raw, type Sql } from "sql-template-tag";
import type { Database, Refusal, Signals, Write } from "../database.js";
import { createPool, type Names } from "./connection.js";
import { explained } from "./trouble.js";
import type { Writer } from "./writer.js";

const READERS = 8;
/** The pool's error, which has no code, for a query that waited too long for its turn. */
const QUEUE_TIMEOUT = "timeout exceeded when trying to connect";

export interface PostgresParts {
  settings: pg.ClientConfig;
  names: Names;
  writer: Writer;
  signals: Signals & { close(): Promise<void> };
}

/** Reads on a small pool, and commits on one connection. */
export class PostgresDatabase implements Database {
  readonly now = raw("CAST(extract(epoch FROM statement_timestamp()) * 1000 AS BIGINT)");
  readonly signals: Signals;
  private readonly readers: pg.Pool;
  private answered = 0;

  constructor(private readonly parts: PostgresParts) {
    this.signals = parts.signals;
    this.readers = createPool({ ...parts.settings, max: READERS, query_timeout: 10_000, idleTimeoutMillis: 60_000 });
  }

  async read<Row>({ text, values }: Sql): Promise<Row[]> {
    const name = this.parts.names.of(text, values.length);
    for (;;) {
      const before = this.answered;
      try {
        const { rows } = await this.readers.query({ text, values, ...(name && { name }) });
        this.answered++;
        return rows;
      } catch (error) {
        // A queue that moves is load, and no outage.
        if ((error as Error).message === QUEUE_TIMEOUT && this.answered > before) continue;
        throw explained(error);
      }
    }
  }

  commit(batch: readonly Write[]): Promise<Refusal[]> {
    return this.parts.writer.commit(batch);
  }

  async close(): Promise<void> {
    await Promise.all([this.parts.signals.close(), this.parts.writer.close(), this.readers.end()]);
  }
}
