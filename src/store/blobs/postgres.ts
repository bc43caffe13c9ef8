import sql, { type Sql } from "sql-template-tag";
import { unavailable } from "../database.js";
import { createPool, isOutage, settingsFor } from "../postgres/connection.js";
import type { Backend } from "./backend.js";
import { piecesOf } from "./pieces.js";

/** Part of the stored format: a byte's piece follows from its offset. */
const PIECE = 512 * 1024;
const CONNECTIONS = 4;
const DELETED_AT_ONCE = 64;

/**
 * Blobs as rows, on connections of their own. Each piece is one short transaction, so a large file holds neither a
 * connection nor a snapshot, and the tasks' commits never wait behind more than a piece of its WAL.
 */
export function postgresBackend(url: string): Backend {
  const pool = createPool({
    ...settingsFor(url),
    max: CONNECTIONS,
    // This also bounds the wait for a turn in the pool.
    connectionTimeoutMillis: 30_000,
    query_timeout: 30_000,
  });
  const run = ({ text, values }: Sql) =>
    pool.query(text, values).catch((error) => Promise.reject(isOutage(error) ? unavailable(error) : error));

  return {
    async put(id, content) {
      for await (const { bytes, number } of piecesOf(content, PIECE)) {
        await run(sql`
          INSERT INTO blob_pieces SELECT ${id}, ${number}, ${bytes} FROM set_config('synchronous_commit', 'on', true)`);
      }
    },

    async *get(id, { start, end }) {
      for (let number = Math.floor(start / PIECE); number * PIECE < end; number++) {
        const { rows } = await run(sql`SELECT bytes FROM blob_pieces WHERE blob = ${id} AND number = ${number}`);
        if (rows.length === 0) return;
        yield (rows[0].bytes as Buffer).subarray(Math.max(0, start - number * PIECE), end - number * PIECE);
      }
    },

    async delete(id) {
      const some = sql`
        DELETE FROM blob_pieces WHERE blob = ${id}
        AND number IN (SELECT number FROM blob_pieces WHERE blob = ${id} ORDER BY number LIMIT ${DELETED_AT_ONCE})`;
      while ((await run(some)).rowCount);
    },

    close: () => pool.end(),
  };
}
