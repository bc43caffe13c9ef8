/** Stores and lists pending approvals. */
import sql, { empty, join } from "sql-template-tag";
import type { Caller } from "../agent/caller.js";
import type { EffectClass } from "../agent/effect.js";
import type { Message } from "../protocol/types.js";
import type { Principal } from "./audit-record.js";
import type { Change, Database, Statement } from "./database.js";
import type { TaskRecord } from "./task-record.js";

/** What an approver sees. */
export interface Approval {
  id: string;
  taskId: string;
  caller: Caller;
  skill: string;
  class: EffectClass;
  /** The effect's name. Absent if the whole skill needs approval. */
  effect?: string | undefined;
  args: unknown;
  /** The request, if the whole skill needs approval, since its handler can read all of it. */
  message?: Message | undefined;
  requestedAt: string;
  expiresAt: string;
}

const ADD: Statement = {
  kind: "keep",
  table: "approvals",
  key: ["id"],
  columns: {
    id: "text",
    task_id: "text",
    tenant: "text",
    agent: "text",
    subject: "text",
    expires_at: "integer",
    request: "text",
  },
};

/** Returns a key for the user that a principal acts for. In a token from another Legate, it is the user as is. */
export function userKey({ issuer, caller, delegation }: Principal): string {
  if (caller.user === undefined) return "null";
  return JSON.stringify(delegation?.via?.length ? caller.user : `${issuer}#${caller.user}`);
}

export function addApproval(task: TaskRecord, approval: Approval): Change {
  const { id, principal, agent } = task;
  const [expiresAt, request] = [Date.parse(approval.expiresAt), JSON.stringify(approval)];
  const values = [approval.id, id, principal.caller.tenant, agent, userKey(principal), expiresAt, request];
  return { statement: ADD, values };
}

export function dropApproval(id: string): Change {
  return { query: sql`DELETE FROM approvals WHERE id = ${id}` };
}

export interface ApprovalFilter {
  tenant: string;
  agent: string;
  /** Selects only approvals requested on behalf of one of these users. */
  subjects?: readonly string[] | undefined;
  /** The page's cursor. Approvals are ordered by expiry, then by id. */
  after: { expiresAt: number; id: string };
  limit: number;
}

/** A page ends with the approval that takes it past this size. */
const PAGE_BYTES = 2 ** 20;

const pageClause = ({ tenant, agent, subjects, after, limit }: ApprovalFilter) => sql`
  FROM approvals WHERE tenant = ${tenant} AND agent = ${agent} AND (expires_at, id) > (${after.expiresAt}, ${after.id})
    ${subjects === undefined ? empty : sql`AND subject IN (${join(subjects)})`}
  ORDER BY expires_at, id LIMIT ${limit}`;

export async function listApprovals(database: Database, filter: ApprovalFilter): Promise<Approval[]> {
  const rows = await database.read<{ request: string }>(sql`SELECT request ${pageClause(filter)}`);
  return rows.map((row) => JSON.parse(row.request));
}

/** Returns a page that is limited by both count and size. `more` is true if either limit was reached. */
export async function readApprovalPage(database: Database, filter: ApprovalFilter) {
  const sizes = await database.read<{ size: number }>(sql`SELECT octet_length(request) AS size ${pageClause(filter)}`);
  let [limit, bytes] = [0, 0];
  while (bytes < PAGE_BYTES && limit < sizes.length) bytes += (sizes[limit++] as { size: number }).size;
  const approvals = await listApprovals(database, { ...filter, limit });
  return { approvals, more: limit < sizes.length || limit === filter.limit };
}

/** Returns the id of the task that is waiting for this approval. */
export async function findApproval(database: Database, tenant: string, id: string): Promise<string | undefined> {
  if (!/^[\w-]+$/.test(id)) return undefined;
  const [row] = await database.read<{ task_id: string }>(
    sql`SELECT task_id FROM approvals WHERE id = ${id} AND tenant = ${tenant}`,
  );
  return row?.task_id;
}

export async function readApproval(database: Database, id: string): Promise<Approval | undefined> {
  const [row] = await database.read<{ request: string }>(sql`SELECT request FROM approvals WHERE id = ${id}`);
  return row && JSON.parse(row.request);
}
