import sql, { type Sql } from "sql-template-tag";
import { type LargeText, toJsonText } from "../protocol/large-text.js";
import { countEvents } from "./chunks/fold.js";
import type { Change, Database, Statement } from "./database.js";
import type { LogEntry, TaskRecord } from "./task-record.js";

const MUTABLE_COLUMNS = {
  id: "text",
  version: "integer",
  state: "text",
  outcome: "text",
  updated_at: "integer",
  node: "text",
  due_at: "integer",
  record: "text",
} as const;

const UPDATE_TASK: Statement = { kind: "advance", table: "tasks", key: ["id"], columns: MUTABLE_COLUMNS };

/** Names no indexed column. */
const UPDATE_RECORD: Statement = { ...UPDATE_TASK, columns: { id: "text", version: "integer", record: "text" } };

const INSERT_TASK: Statement = {
  kind: "insert",
  table: "tasks",
  key: ["id"],
  columns: {
    ...MUTABLE_COLUMNS,
    owner: "text",
    tenant: "text",
    agent: "text",
    major: "integer",
    skill: "text",
    context: "text",
    turn: "integer",
  },
};

const APPEND_LOG: Statement = {
  kind: "insert",
  table: "task_log",
  key: ["task_id", "position"],
  columns: {
    task_id: "text",
    position: "integer",
    last_event: "integer",
    at: "integer",
    notes: "text",
    output: "text",
  },
};

/** Encodes user text for a key column. JSON escapes NUL, which PostgreSQL cannot store. */
export const asKey = (text: string): string => JSON.stringify(text);

/** Stores the record. The change is rejected unless the stored version is exactly one lower. */
export function putTask(task: TaskRecord): Change {
  const { id, version, state, outcome = null, updatedAt, node = "", dueAt = 0, principal } = task;
  const values = [id, version, state, outcome, updatedAt, node, dueAt, serializeTask(task)];
  if (version > 1) return { statement: UPDATE_TASK, values };
  const { agent, major, skill, contextId, turn = 0 } = task;
  values.push(principal.owner, principal.caller.tenant, agent, major, skill, asKey(contextId), turn);
  return { statement: INSERT_TASK, values };
}

/** Like `putTask`, but leaves out the indexed columns if they are the same as in the stored record, as after a step. */
export function putChangedColumns(task: TaskRecord, stored: TaskRecord): Change {
  const same =
    stored.version > 0 &&
    task.state === stored.state &&
    task.outcome === stored.outcome &&
    task.updatedAt === stored.updatedAt &&
    task.node === stored.node &&
    task.dueAt === stored.dueAt;
  return same ? { statement: UPDATE_RECORD, values: [task.id, task.version, serializeTask(task)] } : putTask(task);
}

/** A log row is closed at this size, or with this many events. Readers load whole rows, so this limits their memory. */
const ROW_SIZE = 256 * 1024;
export const ROW_EVENTS = 2048;

/**
 * Numbers the events among `entries` and returns the rows that append them. Updates `task.events` and `task.logSize`.
 * Artifacts go in `output` and all other entries in `notes`, so that a task can be read without its artifacts.
 */
export function appendLog(task: TaskRecord, entries: readonly LogEntry[], now: number): Change[] {
  const rows: Change[] = [];
  let notes: string | LargeText = "";
  let output: string | LargeText = "";
  let eventsBefore = task.events;
  for (const [index, entry] of entries.entries()) {
    if ("event" in entry) {
      entry.event = task.events + 1;
      task.events += countEvents(entry);
    }
    if ("artifact" in entry) output = toJsonText(entry, output ? `${output},` : "");
    else notes = toJsonText(entry, notes ? `${notes},` : "");
    const isFull = notes.length + output.length >= ROW_SIZE || task.events - eventsBefore >= ROW_EVENTS;
    if (!isFull && index < entries.length - 1) continue;
    rows.push({
      statement: APPEND_LOG,
      values: [task.id, task.logSize, task.events, now, notes || null, output || null],
    });
    task.logSize += notes.length + output.length;
    notes = output = "";
    eventsBefore = task.events;
  }
  return rows;
}

export interface LogRow {
  position: number;
  notes: string | null;
  output: string | null;
}

/** A task's record and log, read in one snapshot. */
export interface StoredTask {
  task: TaskRecord;
  entries: LogEntry[];
}

/** Reads the matching tasks with their matching log rows, in one snapshot. `where` must match each log's first row. */
export async function readTasksWithLogs(
  database: Database,
  where: Sql,
): Promise<{ task: TaskRecord; rows: LogRow[] }[]> {
  const rows = await database.read<LogRow & { record: string | null }>(sql`
    SELECT CASE position WHEN 0 THEN record END AS record, position, notes, output
    FROM tasks JOIN task_log ON task_id = id WHERE ${where} ORDER BY id, position`);
  const tasks: { task: TaskRecord; rows: LogRow[] }[] = [];
  for (const row of rows) {
    if (row.record) tasks.push({ task: JSON.parse(row.record), rows: [] });
    tasks.at(-1)?.rows.push(row);
  }
  return tasks;
}

/** Parses consecutive rows into entries: first all the notes, then all the artifact entries, each in order. */
export function parseEntries(rows: readonly Partial<LogRow>[]): LogEntry[] {
  const texts = [...rows.map((row) => row.notes), ...rows.map((row) => row.output)];
  return JSON.parse(`[${texts.filter(Boolean).join(",")}]`);
}

/** Returns the log position after a row. */
export const rowEnd = (row: LogRow): number => row.position + (row.notes?.length ?? 0) + (row.output?.length ?? 0);

/** A principal never changes, and all tasks of one credential share it. It is about half of a record's JSON. */
const principalJson = new WeakMap<object, string>();

function serializeTask(task: TaskRecord): string {
  const { principal } = task;
  let json = principalJson.get(principal);
  if (json === undefined) {
    json = JSON.stringify(principal);
    principalJson.set(principal, json);
  }
  const rest: Partial<TaskRecord> = { ...task };
  rest.principal = undefined;
  return `${JSON.stringify(rest).slice(0, -1)},"principal":${json}}`;
}
