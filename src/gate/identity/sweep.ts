import sql from "sql-template-tag";
import type { Database } from "../../store/database.js";

/** Longer than any signature or DPoP proof is valid. */
const LONGEST_LIFE_MS = 6 * 60_000;
/** A smaller jump is harmless, because used values are kept for a while after they expire. */
const JUMP_MS = 15_000;

/**
 * Returns a function that deletes expired single-use values. A clock that is ahead would delete live values and allow
 * replays. So it uses the earlier of this node's time and the store's, and pauses after the clock jumps forward.
 */
export function createSweeper(database: Database, sweep: (now: number) => Promise<void>): () => Promise<void> {
  let offset = Date.now() - performance.now();
  let pausedUntil = 0;
  return async () => {
    const [row] = await database.read<{ now: number }>(sql`SELECT ${database.now} AS now`);
    const [wall, monotonic] = [Date.now(), performance.now()];
    if (wall - monotonic - offset > JUMP_MS) pausedUntil = monotonic + LONGEST_LIFE_MS;
    offset = wall - monotonic;
    if (row && monotonic >= pausedUntil) await sweep(Math.min(wall, row.now));
  };
}
