/**
 * Orders the tasks of a conversation that runs one at a time. Each task takes the next position in the commit that
 * accepts it. Positions are unique, so of two tasks that both found the conversation idle, only one is accepted.
 */
import sql, { empty } from "sql-template-tag";
import type { Change, Database, Statement } from "./database.js";
import type { TaskRecord } from "./task-record.js";

export interface QueuePlace {
  conversation: string;
  position: number;
  /** The id of the earliest task that keeps the conversation busy. */
  busyWith: string | undefined;
}

const ADD: Statement = {
  kind: "insert",
  table: "turn_queue",
  key: ["conversation", "position"],
  columns: { conversation: "text", position: "integer", task_id: "text", queued: "integer" },
};

/** The rows, as `busy`, of unfinished tasks that are not paused. An unfinished task is flagged only while it is paused. */
const BUSY = sql`
  FROM turn_queue busy JOIN tasks unfinished ON unfinished.id = busy.task_id
  WHERE unfinished.outcome IS NULL AND NOT EXISTS (SELECT 1 FROM flagged_tasks WHERE task_id = busy.task_id)`;

export async function nextPlace(database: Database, conversation: string): Promise<QueuePlace> {
  const [row] = await database.read<{ last: number | null; busy_with: string | null }>(sql`
    SELECT (SELECT max(position) FROM turn_queue WHERE conversation = ${conversation}) AS last,
      (SELECT busy.task_id ${BUSY} AND busy.conversation = ${conversation} ORDER BY busy.position LIMIT 1) AS busy_with`);
  return { conversation, position: (row?.last ?? 0) + 1, busyWith: row?.busy_with ?? undefined };
}

/** The change is rejected if another task has taken the position. */
export function takePlace(task: string, { conversation, position, busyWith }: QueuePlace): Change {
  return { statement: ADD, values: [conversation, position, task, Number(busyWith !== undefined)] };
}

export function markDequeued(task: string): Change {
  return { query: sql`UPDATE turn_queue SET queued = 0 WHERE task_id = ${task}` };
}

/** Returns the agent's queued tasks that no earlier task holds back, in one conversation or in all. */
export async function findStartable(database: Database, agent: string, conversation?: string): Promise<TaskRecord[]> {
  const among = conversation ? sql`AND conversation = ${conversation}` : empty;
  // Only the first queued task of each conversation is checked, so that a long queue stays cheap.
  const rows = await database.read<{ record: string | null }>(sql`
    SELECT (SELECT record FROM tasks WHERE id = own.task_id AND agent = ${agent}) AS record
    FROM turn_queue own
    WHERE (conversation, position) IN (
        SELECT conversation, min(position) FROM turn_queue WHERE queued = 1 ${among} GROUP BY conversation)
      AND NOT EXISTS (SELECT 1 ${BUSY} AND busy.conversation = own.conversation AND busy.position < own.position)`);
  // The record is null for another agent's task.
  return rows.flatMap(({ record }) => (record ? JSON.parse(record) : []));
}
