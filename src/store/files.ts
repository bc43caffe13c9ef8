/**
 * The record of the blobs. A file is `writing` until the commit that names it makes it `kept`. It is `dropped` when it
 * is replaced, when its task goes, or when that commit has not come in time. Only `sweepFiles` removes one.
 */
import sql, { join } from "sql-template-tag";
import type { Blobs, StoredBlob } from "./blobs/blobs.js";
import type { Change, Database } from "./database.js";
import type { Storage } from "./store.js";

export interface FileRow extends StoredBlob {
  task: string;
  /** A keyed hash of its place in the task: an artifact's name, or a part of the request. */
  slot: string;
  /** Its filename and media type as JSON, sealed with its id as the context. */
  labels: string;
}

const COLUMNS = sql`id, task_id AS task, slot, size, labels`;
const SWEEP_PAGE = 64;

/** Commit this before writing the blob. Its writer has `hold` milliseconds to keep it. */
export function beginFile(database: Database, file: Omit<FileRow, "size">, hold: number): Change {
  const { id, task, slot, labels } = file;
  return {
    query: sql`INSERT INTO files VALUES (${id}, ${task}, ${slot}, 'writing', 0, ${database.now} + ${hold}, ${labels})`,
  };
}

/** Refused if the file has been dropped meanwhile, so that no task names a blob that is gone. */
export function keepFile({ id, size }: StoredBlob): Change {
  return {
    query: sql`UPDATE files SET state = 'kept', size = ${size}, held_until = 0 WHERE id = ${id} AND state = 'writing'`,
    required: true,
  };
}

/** Its writer has stopped. A file that was kept after all is left alone. */
export function abandonFile(id: string): Change {
  return { query: sql`UPDATE files SET state = 'dropped', held_until = 0 WHERE id = ${id} AND state <> 'kept'` };
}

export function dropSlot(task: string, slot: string): Change {
  return {
    query: sql`UPDATE files SET state = 'dropped' WHERE task_id = ${task} AND slot = ${slot} AND state = 'kept'`,
  };
}

/** Commit this with the removal of the tasks. */
export function dropFiles(tasks: readonly string[]): Change {
  return { query: sql`UPDATE files SET state = 'dropped', labels = '' WHERE task_id IN (${join(tasks)})` };
}

export async function keptFile(database: Database, id: string): Promise<FileRow | undefined> {
  return (await database.read<FileRow>(sql`SELECT ${COLUMNS} FROM files WHERE id = ${id} AND state = 'kept'`))[0];
}

export function keptFiles(database: Database, task: string): Promise<FileRow[]> {
  return database.read(sql`SELECT ${COLUMNS} FROM files WHERE task_id = ${task} AND state = 'kept' ORDER BY id`);
}

/** Those of these tasks that have files. */
export async function withFiles(database: Database, tasks: readonly string[]): Promise<Set<string>> {
  const rows = await database.read<{ task_id: string }>(
    sql`SELECT DISTINCT task_id FROM files WHERE task_id IN (${join(tasks)})`,
  );
  return new Set(rows.map((row) => row.task_id));
}

/**
 * Removes the blobs of dropped files, and then their rows, and gives their number. Any number of processes may sweep at
 * once. A row outlasts its writer's hold, so that whatever the writer still adds is removed by a later sweep.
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
    // A late commit and this one race for the row. Only a file that this one wins is touched.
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
