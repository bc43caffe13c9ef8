/**
 * A claim is valid while its holder exists, and then until the time in the holder's tombstone. An index by holder would
 * slow every send, so an expired claim is deleted only when a retry or a sweep finds it.
 */
import sql, { type Sql } from "sql-template-tag";
import { ONCE } from "./claims.js";
import { inList } from "./sql-helpers.js";
import type { Storage } from "./store.js";

const isExpired = (now: number): Sql => sql`
  (SELECT 1 FROM tasks WHERE id = claims.holder) IS NULL AND (SELECT 1 FROM replies WHERE id = claims.holder) IS NULL
  AND coalesce((SELECT CASE claims.place WHEN ${ONCE} THEN once_until ELSE keys_until END
    FROM tombstones WHERE id = claims.holder), 0) <= ${now}`;

/** Deletes the expired claims among these keys, and returns their number. */
export async function releaseExpiredClaims({ database, commits }: Storage, keys: readonly string[], now: number) {
  const found = await database.read<{ key: string }>(
    sql`SELECT key FROM claims WHERE key ${inList(keys)} AND ${isExpired(now)}`,
  );
  if (found.length === 0) return 0;
  // The condition is checked again, since a key may have been released and claimed since the read.
  const query = sql`DELETE FROM claims WHERE key ${inList(found.map(({ key }) => key))} AND ${isExpired(now)}`;
  await commits.commit([{ query }]);
  return found.length;
}
