/**
 * Copies the WAL into the database while another thread goes on committing. SQLite's own checkpoint runs inside a commit,
 * and under load it would make every request wait for 10 ms or more, many times a second.
 */
import Sqlite from "better-sqlite3";

/** The WAL's size in pages at which each kind of checkpoint begins. Fewer checkpoints write each hot page fewer times. */
export const CHECKPOINT_PAGES = { background: 6000, inCommit: 8000 };

/** Each pass copies what was committed during the one before, so the last leaves little for a commit to do. */
const PASSES = 6;

/** Returns a function that tells whether a background checkpoint is due. */
export function watchWal(db: Sqlite.Database): () => boolean {
  const sizes = db.prepare<[], { log: number; checkpointed: number }>("PRAGMA wal_checkpoint(NOOP)");
  return () => {
    const wal = unlessFailing(() => sizes.get());
    return wal !== undefined && wal.log >= CHECKPOINT_PAGES.background && wal.checkpointed < wal.log;
  };
}

/** SQLite syncs the database only in a pass that no commit overlaps, and reuses the WAL only after such a pass. */
export function checkpoint(db: Sqlite.Database): void {
  unlessFailing(() => {
    const isDue = watchWal(db);
    for (let pass = 0; pass < PASSES && isDue(); pass++) db.pragma("wal_checkpoint(PASSIVE)");
  });
}

/** A failed checkpoint loses nothing, since the WAL keeps its pages. Commits report a store that is full or damaged. */
function unlessFailing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Sqlite.SqliteError) return undefined;
    throw error;
  }
}
