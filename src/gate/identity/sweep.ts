import sql from "sql-template-tag";
import type { Database } from "../../store/database.js";

/** Longer than any signature or DPoP proof is good for. */
const LONGEST_LIFE_MS = 6 * 60_000;
/** A smaller jump is covered by the time that a used value is kept past its life. */
const JUMP_MS = 15_000;

/**
 * Gives a function that forgets the single-use values that have expired. A clock that is wrongly ahead would forget
 * live ones, for every node. So the store's clock must agree, and after a jump nothing goes until all that came before
 * it has expired in earnest.
 */
export function sweeper(database: Database, sweep: (now: number) => Promise<void>): () => Promise<void> {
  let offset = Date.now() - performance.now();
  let heldUntil = 0;
  return async () => {
    const [row] = await database.read<{ now: number }>(sql`SELECT ${database.now} AS now`);
    const [wall, steady] = [Date.now(), performance.now()];
    if (wall - steady - offset > JUMP_MS) heldUntil = steady + LONGEST_LIFE_MS;
    offset = wall - steady;
    if (row && steady >= heldUntil) await sweep(Math.min(wall, row.now));
  };
}
