import { raw, type Sql } from "sql-template-tag";
import type { Database, LeaseKeeper, RejectedWrite, Signals, Write } from "../database.js";
import { type StatementNames, wrapIfOutage } from "./connection.js";
import type { Connector } from "./connector.js";
import { Pool } from "./pool.js";
import type { PostgresWriter } from "./writer.js";

const READERS = 8;

export const NOW = raw("CAST(extract(epoch FROM statement_timestamp()) * 1000 AS BIGINT)");

export interface PostgresParts {
  connector: Connector;
  names: StatementNames;
  writer: PostgresWriter;
  signals: Signals & { close(): Promise<void> };
  leaseKeeper: LeaseKeeper & { close(): Promise<void> };
}

/** The PostgreSQL driver. Reads use a small pool, and commits use a single connection. */
export class PostgresDatabase implements Database {
  readonly now = NOW;
  readonly signals: Signals;
  readonly leaseKeeper: LeaseKeeper;
  private readonly readers: Pool;

  constructor(private readonly parts: PostgresParts) {
    this.signals = parts.signals;
    this.leaseKeeper = parts.leaseKeeper;
    const connect = () => parts.connector.connect({ query_timeout: 10_000, pipeline: true });
    this.readers = new Pool({ connect, size: READERS, stallMs: 3000 });
  }

  async read<Row>({ text, values }: Sql): Promise<Row[]> {
    const name = this.parts.names.of(text, values.length);
    const query = { text, values, ...(name && { name }) };
    try {
      return (await this.readers.use((client) => client.inSchema(() => client.query(query)))).rows;
    } catch (error) {
      throw wrapIfOutage(error);
    }
  }

  commit(batch: readonly Write[]): Promise<RejectedWrite[]> {
    return this.parts.writer.commit(batch);
  }

  async close(): Promise<void> {
    const { leaseKeeper, signals, writer } = this.parts;
    await Promise.all([leaseKeeper, signals, writer, this.readers].map((part) => part.close()));
  }
}
