/**
 * Describes which tables hold the data of a task, an owner or a tenant, for sweeps, erasures and exports.
 * test/retention/tables.test.ts gives the reason for each table that is not listed, and fails on any other.
 */
import type { Change } from "../store/database.js";
import { dropFiles } from "../store/files.js";

/** The columns that an export includes, by how they are encoded. Secrets are never included. */
export interface ExportedColumns {
  type: string;
  plain: string[];
  json: string[];
  /** Columns that hold comma-separated JSON values. */
  lists?: string[];
}

export interface TaskTable {
  /** The column that holds the task's id. It must be the first column of an index. */
  task: string;
  /** Used instead of a plain DELETE. */
  drop?(tasks: readonly string[]): Change;
  /** `key` is unique within a task. */
  exported?: ExportedColumns & { key: string };
}

/** Tables whose rows are deleted with a task, in order. The task's row is first, since it locks the others. */
export const TASK_TABLES = {
  tasks: { task: "id", exported: { type: "task", key: "id", plain: [], json: ["record"] } },
  task_log: {
    task: "task_id",
    exported: { type: "log", key: "position", plain: ["at"], json: [], lists: ["notes", "output"] },
  },
  journal: { task: "task_id", exported: { type: "journal", key: "slot", plain: [], json: ["slot", "entry"] } },
  approvals: { task: "task_id", exported: { type: "approval", key: "id", plain: [], json: ["request"] } },
  credentials: { task: "task_id" },
  flagged_tasks: { task: "task_id" },
  turn_queue: { task: "task_id" },
  webhooks: { task: "task_id" },
  outbox: { task: "task_id" },
  files: { task: "task_id", drop: dropFiles },
} satisfies Record<string, TaskTable>;

export interface OwnerTable {
  key: string;
  exported: ExportedColumns;
}

/** Tables with `owner` and `tenant` columns, whose rows are erased with either. */
export const OWNER_TABLES = {
  replies: {
    key: "id",
    exported: { type: "reply", plain: ["id", "tenant", "agent", "skill", "at"], json: ["messages"] },
  },
  conversations: {
    key: "conversation",
    exported: { type: "conversation", plain: ["tenant", "agent"], json: ["context", "state"] },
  },
  // Deleted last: pseudonyms identify owners, which an interrupted erasure needs when it is run again.
  pseudonyms: { key: "pseudonym", exported: { type: "pseudonym", plain: ["pseudonym", "tenant"], json: ["identity"] } },
} satisfies Record<string, OwnerTable>;

/** Tables whose rows are erased only with their tenant. */
export const TENANT_TABLES = ["monitored"];

/** Tables of short-lived rows that mix many callers. Every erasure empties them. */
export const TRANSIENT_TABLES = ["spending"];

export const tableNames = <Tables extends object>(tables: Tables) => Object.keys(tables) as (keyof Tables)[];
