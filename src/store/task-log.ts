/** Reads a task by its id alone: for the engine, once ownership is settled or where no caller is involved. */
import sql, { join } from "sql-template-tag";
import type { Message } from "../protocol/types.js";
import type { Database } from "./database.js";
import { isId } from "./ids.js";
import type { Entry, TaskRecord } from "./task-record.js";
import { endOf, entriesOf, type LogRow } from "./task-rows.js";

/** A stretch of a log, and the position that follows it. */
export interface LogPage {
  entries: Entry[];
  end: number;
}

export class TaskLog {
  constructor(private readonly database: Database) {}

  async record(id: string): Promise<TaskRecord | undefined> {
    if (!isId(id)) return undefined;
    const [row] = await this.database.read<{ record: string }>(sql`SELECT record FROM tasks WHERE id = ${id}`);
    return row && JSON.parse(row.record);
  }

  /** The stored version of each of these tasks that still exists. */
  async versions(ids: readonly string[]): Promise<Map<string, number>> {
    const rows = await this.database.read<{ id: string; version: number }>(
      sql`SELECT id, version FROM tasks WHERE id IN (${join(ids)})`,
    );
    return new Map(rows.map(({ id, version }) => [id, version]));
  }

  /** The rows that begin from `from` up to `to`. */
  async page(id: string, from: number, to: number): Promise<LogPage> {
    const rows = await this.database.read<LogRow>(sql`
      SELECT position, notes, output FROM task_log
      WHERE task_id = ${id} AND position >= ${from} AND position < ${to} ORDER BY position`);
    const last = rows.at(-1);
    return { entries: entriesOf(rows), end: last ? endOf(last) : to };
  }

  /** One of the owner's messages, counted from 1, as it was sent. */
  async message(id: string, number: number): Promise<Message | undefined> {
    const rows = await this.database.read<Pick<LogRow, "notes">>(sql`
      SELECT notes FROM task_log WHERE task_id = ${id} AND ${number === 1 ? sql`position = 0` : sql`notes IS NOT NULL`}
      ORDER BY position`);
    return entriesOf(rows).filter((entry) => "message" in entry)[number - 1]?.message;
  }

  /** Where the events after `event` begin, and all but the artifacts up to there. */
  async seek(task: TaskRecord, event: number): Promise<{ position: number; notes: Entry[] }> {
    const [next] = await this.database.read<{ position: number }>(sql`
      SELECT position FROM task_log WHERE task_id = ${task.id} AND last_event > ${event} ORDER BY position LIMIT 1`);
    const position = next?.position ?? task.logSize;
    const rows = await this.database.read<Pick<LogRow, "notes">>(sql`
      SELECT notes FROM task_log
      WHERE task_id = ${task.id} AND position <= ${position} AND notes IS NOT NULL ORDER BY position`);
    return { position, notes: entriesOf(rows) };
  }
}
