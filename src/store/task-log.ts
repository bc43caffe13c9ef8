/** Reads tasks by id with no owner check. For the engine, after ownership is checked or when no caller is involved. */
import sql, { join, type Sql } from "sql-template-tag";
import type { Message } from "../protocol/types.js";
import type { Database } from "./database.js";
import { isId } from "./ids.js";
import type { LogEntry, TaskRecord } from "./task-record.js";
import { type LogRow, parseEntries, ROW_EVENTS, rowEnd } from "./task-rows.js";

/** A range of a log's entries, and the position after them. */
export interface LogPage {
  entries: LogEntry[];
  end: number;
}

/** How many characters at the end of a log are read first, in a search for a message. */
const FIRST_SEARCH = 4096;

export class TaskLog {
  constructor(private readonly database: Database) {}

  async record(id: string): Promise<TaskRecord | undefined> {
    if (!isId(id)) return undefined;
    const [row] = await this.database.read<{ record: string }>(sql`SELECT record FROM tasks WHERE id = ${id}`);
    return row && JSON.parse(row.record);
  }

  /** Returns the stored version of each of these tasks that still exists. */
  async versions(ids: readonly string[]): Promise<Map<string, number>> {
    const rows = await this.database.read<{ id: string; version: number }>(
      sql`SELECT id, version FROM tasks WHERE id IN (${join(ids)})`,
    );
    return new Map(rows.map(({ id, version }) => [id, version]));
  }

  /** Reads the rows whose position is at least `from` and below `to`. */
  page(id: string, from: number, to: number): Promise<LogPage> {
    return this.read(sql`task_id = ${id} AND position >= ${from} AND position < ${to}`, to);
  }

  /** Like `page`, but stops after a few thousand events, since a few folded characters can unfold to a whole event. */
  eventPage(id: string, from: number, to: number): Promise<LogPage> {
    const range = sql`task_id = ${id} AND position >= ${from} AND position < ${to}`;
    const first = sql`SELECT last_event FROM task_log WHERE ${range} ORDER BY position LIMIT 1`;
    return this.read(sql`${range} AND last_event <= (${first}) + ${ROW_EVENTS}`, to);
  }

  private async read(where: Sql, to: number): Promise<LogPage> {
    const rows = await this.database.read<LogRow>(
      sql`SELECT position, notes, output FROM task_log WHERE ${where} ORDER BY position`,
    );
    const last = rows.at(-1);
    return { entries: parseEntries(rows), end: last ? rowEnd(last) : to };
  }

  /** Returns the owner's nth message, counted from 1, as it was sent. A follow-up is looked for from the log's end. */
  async message({ id, logSize, messages }: TaskRecord, number: number): Promise<Message | undefined> {
    if (number === 1) return (await this.messages(id, sql`position = 0`))[0];
    for (let size = FIRST_SEARCH; ; size *= 8) {
      const from = logSize - size;
      const latest = await this.messages(id, sql`notes IS NOT NULL AND position >= ${from} AND position < ${logSize}`);
      const message = latest[latest.length - 1 - (messages - number)];
      if (message || from <= 0) return message;
    }
  }

  /** Returns the owner's messages, as they were sent. */
  async messages(id: string, among = sql`notes IS NOT NULL`): Promise<Message[]> {
    const rows = await this.database.read<Pick<LogRow, "notes">>(
      sql`SELECT notes FROM task_log WHERE task_id = ${id} AND ${among} ORDER BY position`,
    );
    return parseEntries(rows).flatMap((entry) => ("message" in entry ? entry.message : []));
  }

  /** Returns the position of the first event after `event`, and the non-artifact entries up to that row. */
  async seek(task: TaskRecord, event: number): Promise<{ position: number; notes: LogEntry[] }> {
    const [next] = await this.database.read<{ position: number }>(sql`
      SELECT position FROM task_log WHERE task_id = ${task.id} AND last_event > ${event} ORDER BY position LIMIT 1`);
    const position = next?.position ?? task.logSize;
    const rows = await this.database.read<Pick<LogRow, "notes">>(sql`
      SELECT notes FROM task_log
      WHERE task_id = ${task.id} AND position <= ${position} AND notes IS NOT NULL ORDER BY position`);
    return { position, notes: parseEntries(rows) };
  }
}
