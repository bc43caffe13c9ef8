import { addAbortSignal } from "node:stream";
import { to as copyTo } from "pg-copy-streams";
import sql, { type Sql } from "sql-template-tag";
import { type PostgresConnection, wrapIfOutage } from "../postgres/connection.js";
import { Connector } from "../postgres/connector.js";
import type { PostgresLocation } from "../postgres/location.js";
import { Pool } from "../postgres/pool.js";
import type { BlobBackend } from "./backend.js";
import { splitIntoPieces } from "./pieces.js";

/** Part of the stored format: reads compute a piece's number from the byte offset. */
const PIECE = 256 * 1024;
/** The framing around one value in COPY's binary format: file header, field count and length, then a trailer. */
const COPY_HEADER = 19 + 2 + 4;
const COPY_TRAILER = 2;
const TIMEOUT_MS = 30_000;
const CONNECTIONS = 4;
const DELETED_AT_ONCE = 128;

/**
 * Stores blobs as rows, using a separate connection pool. Each piece is its own short transaction, so a large file
 * holds no connection or snapshot for long, and task commits wait behind at most one piece of WAL.
 */
export function postgresBackend(location: PostgresLocation): BlobBackend {
  const connector = new Connector(location);
  const pool = new Pool({ connect: () => connector.connect(), size: CONNECTIONS, stallMs: TIMEOUT_MS });
  const use = <Result>(work: (client: PostgresConnection) => Promise<Result>) =>
    pool.use((client) => client.inSchema(() => work(client))).catch((error) => Promise.reject(wrapIfOutage(error)));
  const run = ({ text, values }: Sql) => {
    const query = { text, values, query_timeout: TIMEOUT_MS };
    return use((client) => client.query(query));
  };

  /** Uses COPY, since the driver receives ordinary results as hex text, which doubles their size on the heap. */
  const read = (id: string, number: number) =>
    use(async (client) => {
      const select = `SELECT bytes FROM blob_pieces WHERE blob = ${client.escapeLiteral(id)} AND number = ${number}`;
      const copy = client.query(copyTo(`COPY (${select}) TO STDOUT (FORMAT binary)`)).on("error", () => {});
      const chunks = await addAbortSignal(AbortSignal.timeout(TIMEOUT_MS), copy).toArray();
      return Buffer.concat(chunks).subarray(COPY_HEADER, -COPY_TRAILER);
    });

  return {
    async put(id, content) {
      for await (const { bytes, number } of splitIntoPieces(content, PIECE)) {
        await run(sql`
          INSERT INTO blob_pieces SELECT ${id}, ${number}, ${bytes} FROM set_config('synchronous_commit', 'on', true)`);
      }
    },

    async *get(id, { start, end }) {
      for (let number = Math.floor(start / PIECE); number * PIECE < end; number++) {
        const bytes = await read(id, number);
        if (bytes.length === 0) return;
        yield bytes.subarray(Math.max(0, start - number * PIECE), end - number * PIECE);
      }
    },

    async delete(id) {
      const some = sql`
        DELETE FROM blob_pieces WHERE blob = ${id}
        AND number IN (SELECT number FROM blob_pieces WHERE blob = ${id} ORDER BY number LIMIT ${DELETED_AT_ONCE})`;
      while ((await run(some)).rowCount);
    },

    close: () => pool.close(),
  };
}
