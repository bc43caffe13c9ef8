/** Reads pending approvals, each with its task's owner and with what has happened in the task since it opened. */
import sql, { empty, join } from "sql-template-tag";
import type { Evidence } from "../agent/effect.js";
import type { Part } from "../protocol/types.js";
import type { Approval } from "./approvals.js";
import type { Database } from "./database.js";
import { inList } from "./sql-helpers.js";
import type { TaskRecord } from "./task-record.js";
import { parseEntries } from "./task-rows.js";

/** What has happened in a task since one of its approvals opened. */
export interface TaskActivity {
  /** What the task's owner has sent, oldest first. */
  messages: { at: string; parts: Part[] }[];
  /** The effects that have happened or begun. */
  effects: Evidence[];
}

export interface StoredApproval {
  request: Approval;
  /** The votes so far, as JSON, or "" before the first. */
  ballot: string;
  /** The size of the task's log when the approval opened. */
  logPosition: number;
  task: TaskRecord;
}

export interface ApprovalWithActivity extends StoredApproval {
  since: TaskActivity;
}

export interface ApprovalFilter {
  tenant: string;
  agent: string;
  /** Selects only approvals requested on behalf of one of these users. */
  subjects?: readonly string[] | undefined;
}

interface PageRequest {
  /** Approvals are ordered by expiry, then by id. */
  after: { expiresAt: number; id: string };
  limit: number;
}

/** A page ends with the approval that takes it past this size. */
const PAGE_BYTES = 2 ** 20;

const matching = ({ tenant, agent, subjects }: ApprovalFilter) => sql`
  a.tenant = ${tenant} AND a.agent = ${agent} ${subjects ? sql`AND a.subject IN (${join(subjects)})` : empty}`;

/** A condition on a log row `l`: it was written after the approval `a` opened, and holds a message or an effect. */
const IS_ACTIVITY = sql`l.task_id = a.task_id AND l.position >= a.log_position
  AND (l.notes LIKE '%{"message":%' OR l.notes LIKE '%{"evidence":%')`;

/** Returns a page that is limited by both count and size. `more` is true if either limit was reached. */
export async function readApprovalPage(database: Database, filter: ApprovalFilter, { after, limit }: PageRequest) {
  const rows = await database.read<{ id: string; size: number }>(sql`
    SELECT a.id, octet_length(a.request) + octet_length(a.ballot) +
      (SELECT CAST(coalesce(sum(octet_length(l.notes)), 0) AS INTEGER) FROM task_log l WHERE ${IS_ACTIVITY}) AS size
    FROM approvals a WHERE ${matching(filter)} AND (a.expires_at, a.id) > (${after.expiresAt}, ${after.id})
    ORDER BY a.expires_at, a.id LIMIT ${limit}`);
  const ids: string[] = [];
  let bytes = 0;
  for (const { id, size } of rows) {
    if (bytes >= PAGE_BYTES) break;
    ids.push(id);
    bytes += size;
  }
  const approvals = ids.length > 0 ? await withActivity(database, await readApprovals(database, filter, ids)) : [];
  return { approvals, more: ids.length < rows.length || ids.length === limit };
}

export async function readApproval(
  database: Database,
  filter: ApprovalFilter,
  id: string,
): Promise<StoredApproval | undefined> {
  return /^[\w-]+$/.test(id) ? (await readApprovals(database, filter, [id]))[0] : undefined;
}

/** A task's record lists all its waits, so it is read once however many of its approvals are asked for. */
async function readApprovals(database: Database, filter: ApprovalFilter, ids: string[]): Promise<StoredApproval[]> {
  const rows = await database.read<{ request: string; ballot: string; log_position: number; task_id: string }>(sql`
    SELECT a.request, a.ballot, a.log_position, a.task_id FROM approvals a
    WHERE ${matching(filter)} AND a.id ${inList(ids)} ORDER BY a.expires_at, a.id`);
  if (rows.length === 0) return [];
  const records = await database.read<{ id: string; record: string }>(
    sql`SELECT id, record FROM tasks WHERE id ${inList(rows.map((row) => row.task_id))}`,
  );
  const tasks = new Map<string, TaskRecord>(records.map(({ id, record }) => [id, JSON.parse(record)]));
  return rows.flatMap(({ request, ballot, log_position, task_id }) => {
    const task = tasks.get(task_id);
    return task ? { request: JSON.parse(request), ballot, logPosition: log_position, task } : [];
  });
}

/** The log is read after the tasks were, so `since` has every message that `task.messages` counts. */
export async function withActivity(database: Database, approvals: StoredApproval[]): Promise<ApprovalWithActivity[]> {
  if (approvals.length === 0) return [];
  const log = await database.read<{ id: string; at: number; notes: string }>(sql`
    SELECT a.id, l.at, l.notes FROM approvals a JOIN task_log l ON ${IS_ACTIVITY}
    WHERE a.id ${inList(approvals.map(({ request }) => request.id))} ORDER BY l.position`);
  return approvals.map((stored) => {
    const { request, logPosition } = stored;
    // An approval of format 9 has no position, so its time decides.
    const from = logPosition > 0 ? 0 : Date.parse(request.requestedAt) + 1;
    return { ...stored, since: toActivity(log.filter(({ id, at }) => id === request.id && at >= from)) };
  });
}

function toActivity(rows: { at: number; notes: string }[]): TaskActivity {
  const messages: TaskActivity["messages"] = [];
  const effects = new Map<string, Evidence>();
  for (const { at, notes } of rows) {
    for (const entry of parseEntries([{ notes }])) {
      if ("evidence" in entry) effects.set(entry.evidence.name, entry.evidence);
      else if ("message" in entry) messages.push({ at: new Date(at).toISOString(), parts: entry.message.parts });
    }
  }
  return { messages, effects: [...effects.values()].filter(({ status }) => status !== "not_happened") };
}
