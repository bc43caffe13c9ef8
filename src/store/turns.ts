/** Reads a conversation's turns, which are its tasks and replies. Turns are ordered by number, not by clock time. */
import sql, { empty, join, type Sql } from "sql-template-tag";
import type { Database } from "./database.js";
import type { StoredReply } from "./replies.js";
import type { TaskRecord } from "./task-record.js";
import { asKey, parseEntries, readTasksWithLogs, type StoredTask } from "./task-rows.js";

export interface ConversationKey {
  agent: string;
  owner: string;
  contextId: string;
}

/** Identifies a turn at one moment. A log is append-only, so its size then determines its content. */
export interface TurnSnapshot {
  id: string;
  size: number;
  reply?: true;
}

export type StoredTurn = StoredTask | Pick<StoredReply, "message" | "answer">;

export interface TurnRange {
  before: number;
  limit: number;
  /** The skills whose turns are skipped. */
  hidden: readonly string[];
}

const inConversation = ({ agent, owner, contextId }: ConversationKey): Sql =>
  sql`context = ${asKey(contextId)} AND owner = ${owner} AND agent = ${agent}`;

/** Returns the next turn number. Concurrent turns may get the same number, and then neither precedes the other. */
export async function nextTurn(database: Database, key: ConversationKey): Promise<number> {
  const where = inConversation(key);
  const [row] = await database.read<{ task: number | null; reply: number | null }>(sql`
    SELECT (SELECT turn FROM tasks WHERE ${where} ORDER BY turn DESC LIMIT 1) AS task,
      (SELECT turn FROM replies WHERE ${where} ORDER BY turn DESC LIMIT 1) AS reply`);
  return Math.max(row?.task ?? -1, row?.reply ?? -1) + 1;
}

/** Returns the conversation's tasks that are waiting for an answer. */
export function findAskingTasks(database: Database, key: ConversationKey): Promise<{ id: string; skill: string }[]> {
  return database.read(
    sql`SELECT id, skill FROM tasks WHERE ${inConversation(key)} AND state = 'TASK_STATE_INPUT_REQUIRED'`,
  );
}

/** A retry takes the place of the task that it retries, whose messages it also has. */
const NOT_RETRIED = sql`record NOT LIKE '%"retriedAs":%'`;

/** Returns snapshots of the latest turns in a range, oldest first. */
export async function snapshotTurns(
  database: Database,
  key: ConversationKey,
  range: TurnRange,
): Promise<TurnSnapshot[]> {
  const { before, limit, hidden } = range;
  const shown = hidden.length > 0 ? sql`AND skill NOT IN (${join(hidden)})` : empty;
  const latest = sql`ORDER BY turn DESC, id DESC LIMIT ${limit}`;
  const rest = sql`WHERE ${inConversation(key)} AND turn < ${before} ${shown}`;
  const rows = await database.read<{ id: string; record: string | null; size: number }>(sql`
    SELECT * FROM (SELECT id, turn, record, 0 AS size FROM tasks ${rest} AND ${NOT_RETRIED} ${latest}) AS tasks
    UNION ALL SELECT * FROM (SELECT id, turn, NULL, octet_length(messages) FROM replies ${rest} ${latest}) AS replies ${latest}`);
  return rows.reverse().flatMap(({ id, record, size }): TurnSnapshot | [] => {
    if (record === null) return { id, size, reply: true };
    const { logSize, retriedAs }: TaskRecord = JSON.parse(record);
    // A retry has the same turn number and starts with the same messages, so it stands for the task that failed.
    return retriedAs ? [] : { id, size: logSize };
  });
}

/** Reads the turns as they were at their snapshots. Turns that have since been deleted are skipped. */
export async function readTurns(database: Database, snapshots: readonly TurnSnapshot[]): Promise<StoredTurn[]> {
  const [replies, tasks] = [snapshots.filter(({ reply }) => reply), snapshots.filter(({ reply }) => !reply)];
  const found = new Map([...(await readReplies(database, replies)), ...(await readTasks(database, tasks))]);
  return snapshots.flatMap(({ id }) => found.get(id) ?? []);
}

async function readReplies(database: Database, snapshots: TurnSnapshot[]): Promise<[string, StoredTurn][]> {
  if (snapshots.length === 0) return [];
  const rows = await database.read<{ id: string; messages: string }>(
    sql`SELECT id, messages FROM replies WHERE id IN (${join(snapshots.map(({ id }) => id))})`,
  );
  return rows.map(({ id, messages }) => [id, JSON.parse(messages)]);
}

async function readTasks(database: Database, snapshots: TurnSnapshot[]): Promise<[string, StoredTurn][]> {
  if (snapshots.length === 0) return [];
  const sizes = new Map(snapshots.map(({ id, size }) => [id, size]));
  const tasks = await readTasksWithLogs(database, sql`id IN (${join([...sizes.keys()])})`);
  return tasks.map(({ task, rows }) => {
    const size = sizes.get(task.id) ?? 0;
    return [task.id, { task, entries: parseEntries(rows.filter(({ position }) => position < size)) }];
  });
}
