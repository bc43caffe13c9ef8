/** Stores pending approvals. */
import sql from "sql-template-tag";
import type { Caller } from "../agent/caller.js";
import type { EffectClass } from "../agent/effect.js";
import type { JsonObject, Message } from "../protocol/types.js";
import type { Principal } from "./audit-record.js";
import type { Change, Statement } from "./database.js";
import type { TaskRecord } from "./task-record.js";

/** A request for approval, as it was opened. */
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
  /** How many different people must approve. Absent in a request of format 9, which needs one. */
  approvers?: number | undefined;
  /** The JSON Schema of the fields of `args` that an approver may change. */
  editable?: JsonObject | undefined;
  /** Why the request was opened again after it had been granted. */
  problem?: string | undefined;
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
    log_position: "integer",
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
  const values = [
    approval.id,
    id,
    principal.caller.tenant,
    agent,
    userKey(principal),
    expiresAt,
    request,
    task.logSize,
  ];
  return { statement: ADD, values };
}

export function dropApproval(id: string): Change {
  return { query: sql`DELETE FROM approvals WHERE id = ${id}` };
}

/** Stores an approval's votes. The change is rejected if they are no longer `before`. */
export function replaceBallot(id: string, before: string, after: string): Change {
  return { query: sql`UPDATE approvals SET ballot = ${after} WHERE id = ${id} AND ballot = ${before}`, required: true };
}
