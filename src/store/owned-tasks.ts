/** Task queries for callers. Each requires an owner, so a caller can never read another caller's task. */
import sql, { empty, join, raw, type Sql } from "sql-template-tag";
import { isTerminal } from "../protocol/states.js";
import type { TaskState } from "../protocol/types.js";
import type { Chunks } from "./chunks/chunks.js";
import type { Database } from "./database.js";
import { isId } from "./ids.js";
import { TASK_PARTITIONS } from "./task-partitions.js";
import type { LogEntry, TaskRecord } from "./task-record.js";
import { asKey, type LogRow, parseEntries, readTasksWithLogs, type StoredTask } from "./task-rows.js";

export interface TaskFilter {
  owner: string;
  /** The skills whose tasks this caller may not read. */
  hidden: readonly string[];
  contextId?: string | undefined;
  state?: TaskState | undefined;
  updatedSince?: number | undefined;
}

export interface TaskPageOptions {
  size: number;
  /** The last task of the previous page. */
  after?: { updatedAt: number; id: string } | undefined;
  artifacts: boolean;
}

/** A page takes no further task once its logs total this many characters. */
const PAGE_CONTENT = 32 * 1024 * 1024;

export class OwnedTasks {
  constructor(
    private readonly database: Database,
    private readonly agent: string,
    private readonly chunks: Chunks,
  ) {}

  async record(owner: string, id: string): Promise<TaskRecord | undefined> {
    if (!isId(id)) return undefined;
    const [row] = await this.database.read<{ record: string }>(
      sql`SELECT record FROM tasks WHERE id = ${id} AND owner = ${owner} AND agent = ${this.agent}`,
    );
    return row && JSON.parse(row.record);
  }

  async get(owner: string, id: string): Promise<StoredTask | undefined> {
    if (!isId(id)) return undefined;
    const where = sql`id = ${id} AND owner = ${owner} AND agent = ${this.agent}`;
    return this.chunks.include(async () => {
      const [found] = await readTasksWithLogs(this.database, where);
      return found && { task: found.task, entries: parseEntries(found.rows) };
    });
  }

  /** Most recently updated first. A page of large tasks ends early, so that it fits in memory. */
  async list(
    filter: TaskFilter,
    { size, after, artifacts }: TaskPageOptions,
  ): Promise<{ tasks: StoredTask[]; more: boolean }> {
    const before = after ? sql`AND (updated_at, id) < (${after.updatedAt}, ${after.id})` : empty;
    const latest = sql`ORDER BY updated_at DESC, id DESC LIMIT ${size + 1}`;
    const parts = this.indexConditions(filter).map(
      (where) => sql`SELECT * FROM (SELECT id, updated_at FROM tasks WHERE ${where} ${before} ${latest}) AS part`,
    );
    const found = await this.database.read<{ record: string }>(sql`
      SELECT (SELECT record FROM tasks WHERE id = page.id) AS record
      FROM (${join(parts, " UNION ALL ")} ${latest}) AS page ORDER BY updated_at DESC, id DESC`);

    const page: TaskRecord[] = [];
    for (let budget = PAGE_CONTENT; page.length < Math.min(found.length, size) && budget > 0; ) {
      const task: TaskRecord = JSON.parse(found[page.length]?.record as string);
      const characters = artifacts ? task.logSize : Math.max(task.logSize - task.outputBytes, 0);
      // A character takes two bytes, but JSON of many small objects takes ten times as much once parsed.
      budget -= Math.max(characters, (task.parsedBytes ?? 0) / 2);
      page.push(task);
    }
    if (page.length === 0) return { tasks: [], more: false };

    const logs = new Map(page.map((task) => [task.id, { task, rows: [] as LogRow[] }]));
    const rows = await this.database.read<LogRow & { task_id: string }>(sql`
      SELECT task_id, position, notes, ${raw(artifacts ? "output" : "NULL")} AS output FROM task_log
      WHERE task_id IN (${join([...logs.keys()])}) ${artifacts ? empty : sql`AND notes IS NOT NULL`}
      ORDER BY task_id, position`);
    for (const row of rows) {
      const log = logs.get(row.task_id);
      // Later rows belong to a newer record than the one that was listed.
      if (log && row.position < log.task.logSize) log.rows.push(row);
    }
    const tasks = [...logs.values()].filter((log) => log.rows.length > 0);
    return {
      tasks: tasks.map((log) => ({ task: log.task, entries: parseEntries(log.rows) })),
      more: found.length > page.length,
    };
  }

  async count(filter: TaskFilter): Promise<number> {
    const scan = (where: Sql) => sql`(SELECT count(*) FROM tasks WHERE ${where})`;
    const { contextId, state, updatedSince } = filter;
    const where = this.where(filter);
    const counted = sql`(SELECT coalesce(sum(total), 0) FROM task_counts WHERE ${where})`;
    const unfinished = state && isTerminal(state) ? [] : [scan(sql`${where} AND ${TASK_PARTITIONS.unfinished}`)];
    const terms =
      contextId === undefined && updatedSince === undefined
        ? [counted, ...unfinished]
        : this.indexConditions(filter).map(scan);
    const [row] = await this.database.read<{ total: number }>(
      sql`SELECT CAST(${join(terms, " + ")} AS BIGINT) AS total`,
    );
    return row?.total ?? 0;
  }

  /** Returns one condition for each partial index that may hold matching tasks, or one for the index by context. */
  private indexConditions(filter: TaskFilter): Sql[] {
    const { contextId, state } = filter;
    if (contextId !== undefined) return [this.where(filter)];
    const within = (part: Sql, asked = filter) => sql`${this.where(asked)} AND ${part}`;
    if (!state) return Object.values(TASK_PARTITIONS).map((part) => within(part));
    if (state === "TASK_STATE_COMPLETED") return [within(TASK_PARTITIONS.completed, { ...filter, state: undefined })];
    return [within(isTerminal(state) ? TASK_PARTITIONS.stopped : TASK_PARTITIONS.unfinished)];
  }

  private where({ owner, hidden, contextId, state, updatedSince }: TaskFilter): Sql {
    const terms = [sql`owner = ${owner} AND agent = ${this.agent}`];
    if (hidden.length > 0) terms.push(sql`skill NOT IN (${join(hidden)})`);
    if (contextId !== undefined) terms.push(sql`context = ${asKey(contextId)}`);
    if (state) terms.push(sql`state = ${state}`);
    if (updatedSince !== undefined) terms.push(sql`updated_at >= ${updatedSince}`);
    return join(terms, " AND ");
  }
}

/** A task without the older part of its history, which grows with every wait and progress message. */
export interface TaskTail extends StoredTask {
  /** The entries after the last skipped row. Absent if no row was skipped. */
  tail?: LogEntry[];
}

/** Reads the log's first row, the rows in its last `size` characters, and any row with an artifact or evidence. */
export async function readTail(
  database: Database,
  { agent, owner, id, size }: { agent: string; owner: string; id: string; size: number },
): Promise<TaskTail | undefined> {
  if (!isId(id)) return undefined;
  const where = sql`id = ${id} AND owner = ${owner} AND agent = ${agent} AND (
    position = 0 OR position >= (SELECT max(position) FROM task_log WHERE task_id = ${id}) - ${size}
    OR output IS NOT NULL OR notes LIKE '%{"evidence":%')`;
  const [found] = await readTasksWithLogs(database, where);
  if (!found) return undefined;
  const { task, rows } = found;
  const stored = { task, entries: parseEntries(rows) };
  const from = (rows.at(-1)?.position ?? 0) - size;
  if (from <= 0) return stored;
  return {
    ...stored,
    tail: parseEntries(rows.filter(({ position }) => position >= from).map(({ notes }) => ({ notes }))),
  };
}
