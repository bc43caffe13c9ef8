/** Describes how every table relates to a task, an owner and a tenant, for sweeps, erasures and exports. */
import type { Change } from "../store/database.js";
import { dropFiles } from "../store/files.js";

/** The columns that an export includes, by how they are encoded. Secrets are never included. */
export interface Exported {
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
  exported?: Exported & { key: string };
}

/** Tables whose rows are deleted with a task, in order. The task's row is first, since it locks the others. */
export const OF_TASK = {
  tasks: { task: "id", exported: { type: "task", key: "id", plain: [], json: ["record"] } },
  task_log: {
    task: "task_id",
    exported: { type: "log", key: "position", plain: ["at"], json: [], lists: ["notes", "output"] },
  },
  journal: { task: "task_id", exported: { type: "journal", key: "slot", plain: [], json: ["slot", "entry"] } },
  approvals: { task: "task_id", exported: { type: "approval", key: "id", plain: [], json: ["request"] } },
  credentials: { task: "task_id" },
  flagged_tasks: { task: "task_id" },
  webhooks: { task: "task_id" },
  outbox: { task: "task_id" },
  files: { task: "task_id", drop: dropFiles },
} satisfies Record<string, TaskTable>;

export interface OwnerTable {
  key: string;
  exported: Exported;
}

/** Tables with `owner` and `tenant` columns, whose rows are erased with either. */
export const OF_OWNER = {
  replies: {
    key: "id",
    exported: { type: "reply", plain: ["id", "tenant", "agent", "skill", "at"], json: ["messages"] },
  },
  // Deleted last: pseudonyms identify owners, which an interrupted erasure needs when it is run again.
  pseudonyms: { key: "pseudonym", exported: { type: "pseudonym", plain: ["pseudonym", "tenant"], json: ["identity"] } },
} satisfies Record<string, OwnerTable>;

/** Tables whose rows are erased only with their tenant. */
export const OF_TENANT = ["monitored"];

/** Tables of short-lived rows that mix many callers. Every erasure empties them. */
export const PASSING = ["spending"];

/** The remaining tables, each with the reason why it is not listed above. A test checks that none is missing. */
export const OTHERS = {
  task_counts: "an owner's rows are deleted with their last task",
  blob_pieces: "deleted with their row in files",
  claims: "keyed hashes, which reject a late retry until their task's tombstone expires",
  tombstones: "a task's id and two times",
  erasures: "keyed hashes, by which an erasure is applied again after a restore",
  audit_blocks: "they name callers by pseudonym, and must still verify",
  audit_anchors: "the start of each audit chain",
  api_keys: "an erasure removes the names from inactive keys, and reports the active ones",
  controls: "an erasure must not lift a block, so it leaves a keyed hash of the name",
  replays: "hashes that live for minutes",
  peers: "no caller data",
  peer_counts: "no caller data",
  migrations: "no caller data",
  settings: "no caller data",
  signing_keys: "no caller data",
  nodes: "no caller data",
  restores: "no caller data",
  writers: "no caller data",
  sweeps: "no caller data",
};

export const namesOf = <Tables extends object>(tables: Tables) => Object.keys(tables) as (keyof Tables)[];
