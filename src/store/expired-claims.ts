/**
 * A claim counts while its holder exists, and after that for as long as the holder's tombstone says. Then it is void.
 * Claims have no index by holder, which every send would pay for, so a void one stays until a retry or a sweep meets it.
 */
import sql, { type Sql } from "sql-template-tag";
import { ONCE } from "./claims.js";
import { among } from "./sql-lists.js";
import type { Storage } from "./store.js";

const isVoid = (now: number): Sql => sql`
  (SELECT 1 FROM tasks WHERE id = claims.holder) IS NULL AND (SELECT 1 FROM replies WHERE id = claims.holder) IS NULL
  AND coalesce((SELECT CASE claims.place WHEN ${ONCE} THEN once_until ELSE keys_until END
    FROM tombstones WHERE id = claims.holder), 0) <= ${now}`;

/** Deletes those of these claims that are void, and gives their number. */
export async function releaseVoid({ database, commits }: Storage, keys: readonly string[], now: number) {
  const found = await database.read<{ key: string }>(
    sql`SELECT key FROM claims WHERE key ${among(keys)} AND ${isVoid(now)}`,
  );
  if (found.length === 0) return 0;
  // Asked again, since a key may have been released and taken meanwhile.
  const query = sql`DELETE FROM claims WHERE key ${among(found.map(({ key }) => key))} AND ${isVoid(now)}`;
  await commits.commit([{ query }]);
  return found.length;
}
