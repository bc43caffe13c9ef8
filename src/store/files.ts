/**
 * The `files` table tracks every blob. A file is `writing` until the commit that refers to it makes it `kept`. It is
 * `dropped` when it is replaced, when its task is deleted, or if that commit comes too late. Only `sweepFiles` deletes.
 */
import sql, { join } from "sql-template-tag";
import type { Blobs, StoredBlob } from "./blobs/blobs.js";
import type { Change, Database } from "./database.js";
import type { Storage } from "./store.js";

export interface FileRow extends StoredBlob {
  task: string;
  /** A keyed hash of the file's position in the task: an artifact's name, or a part of the request. */
  slot: string;
  /** The filename and media type as JSON, encrypted with the file's id as context. */
  labels: string;
}

const COLUMNS = sql`id, task_id AS task, slot, size, labels`;
const SWEEP_PAGE = 64;

/** Commit this before writing the blob. The writer then has `hold` milliseconds to commit `keepFile`. */
export function beginFile(database: Database, file: Omit<FileRow, "size">, hold: number): Change {
  const { id, task, slot, labels } = file;
  return {
    query: sql`INSERT INTO files VALUES (${id}, ${task}, ${slot}, 'writing', 0, ${database.now} + ${hold}, ${labels})`,
  };
}

/** Rejected if the file has been dropped meanwhile, so that no task refers to a deleted blob. */
export function keepFile({ id, size }: StoredBlob): Change {
  return {
    query: sql`UPDATE files SET state = 'kept', size = ${size}, held_until = 0 WHERE id = ${id} AND state = 'writing'`,
    required: true,
  };
}

/** Drops a file whose write failed, unless it was kept after all. */
export function abandonFile(id: string): Change {
  return { query: sql`UPDATE files SET state = 'dropped', held_until = 0 WHERE id = ${id} AND state <> 'kept'` };
}

export function dropSlot(task: string, slot: string): Change {
  return {
    query: sql`UPDATE files SET state = 'dropped' WHERE task_id = ${task} AND slot = ${slot} AND state = 'kept'`,
  };
}

/** Gives a task's files to its retry. Rejected if they have been dropped meanwhile. */
export function moveFiles(from: string, to: string): Change {
  return { query: sql`UPDATE files SET task_id = ${to} WHERE task_id = ${from} AND state = 'kept'`, required: true };
}

/** Commit this with the removal of the tasks. */
export function dropFiles(tasks: readonly string[]): Change {
  return { query: sql`UPDATE files SET state = 'dropped', labels = '' WHERE task_id IN (${join(tasks)})` };
}

export async function findKeptFile(database: Database, id: string): Promise<FileRow | undefined> {
  return (await database.read<FileRow>(sql`SELECT ${COLUMNS} FROM files WHERE id = ${id} AND state = 'kept'`))[0];
}

export function listKeptFiles(database: Database, task: string): Promise<FileRow[]> {
  return database.read(sql`SELECT ${COLUMNS} FROM files WHERE task_id = ${task} AND state = 'kept' ORDER BY id`);
}

/** Returns the ids of those tasks that have files. */
export async function findTasksWithFiles(database: Database, tasks: readonly string[]): Promise<Set<string>> {
  const rows = await database.read<{ task_id: string }>(
    sql`SELECT DISTINCT task_id FROM files WHERE task_id IN (${join(tasks)})`,
  );
  return new Set(rows.map((row) => row.task_id));
}

/**
 * Deletes the blobs of dropped files, then their rows, and returns the count. Safe to run in several processes at once.
 * A row stays until its writer's hold expires, so that a later sweep deletes anything that the writer still adds.
 */
export async function sweepFiles({ database, commits }: Storage, blobs: Blobs, signal?: AbortSignal): Promise<number> {
  let swept = 0;
  for (let after = ""; !signal?.aborted; ) {
    const page = await database.read<{ id: string; over: number }>(sql`
      SELECT id, CASE WHEN held_until < ${database.now} THEN 1 ELSE 0 END AS "over" FROM files
      WHERE state <> 'kept' AND id > ${after} AND (state = 'dropped' OR held_until < ${database.now})
      ORDER BY id LIMIT ${SWEEP_PAGE}`);
    if (page.length === 0) break;
    const ids = page.map(({ id }) => id);
    // This update races with a late `keepFile`. Only files that end up dropped are deleted.
    const listed = sql`id IN (${join(ids)})`;
    await commits.commit([{ query: sql`UPDATE files SET state = 'dropped' WHERE ${listed} AND state = 'writing'` }]);
    const dropped = await database.read<{ id: string }>(
      sql`SELECT id FROM files WHERE ${listed} AND state = 'dropped'`,
    );
    for (const { id } of dropped) await blobs.delete(id);
    const over = page.filter((row) => row.over).map(({ id }) => id);
    if (over.length > 0)
      await commits.commit([{ query: sql`DELETE FROM files WHERE id IN (${join(over)}) AND state = 'dropped'` }]);
    swept += dropped.length;
    after = ids.at(-1) as string;
  }
  return swept;
}
