/** How every table relates to a task, an owner and a tenant. Sweeping, erasing and exporting all read it from here. */
import type { Change } from "../store/database.js";
import { dropFiles } from "../store/files.js";

/** What an export holds of a row: its plain columns and its columns of JSON. Secrets are never among them. */
export interface Exported {
  type: string;
  plain: string[];
  json: string[];
  /** JSON values with commas between them. */
  lists?: string[];
}

export interface TaskTable {
  /** The column that names the task. An index begins with it. */
  task: string;
  /** Takes the place of a plain delete. */
  drop?(tasks: readonly string[]): Change;
  /** `key` is unique within a task. */
  exported?: Exported & { key: string };
}

/** Rows that go with a task, in the order of deletion. The task's own row is the lock on the rest, so it is first. */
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

/** Rows with an `owner` and a `tenant`, that go with either. */
export const OF_OWNER = {
  replies: {
    key: "id",
    exported: { type: "reply", plain: ["id", "tenant", "agent", "skill", "at"], json: ["messages"] },
  },
  // Last: it says who an owner is, which an erasure that was cut short must find again.
  pseudonyms: { key: "pseudonym", exported: { type: "pseudonym", plain: ["pseudonym", "tenant"], json: ["identity"] } },
} satisfies Record<string, OwnerTable>;

/** Rows with a `tenant`, that go with it alone. */
export const OF_TENANT = ["monitored"];

/** Rows that mix many callers and matter for a moment only. Every erasure empties these. */
export const PASSING = ["spending"];

/** The other tables, and why they are in none of the lists above. */
export const OTHERS = {
  task_counts: "an owner's rows go with the last of their tasks",
  blob_pieces: "they go with their row in files",
  claims: "keyed hashes, which refuse a late retry for as long as their task's tombstone says",
  tombstones: "a task's id and two times",
  erasures: "keyed hashes, by which an erasure is applied again after a restore",
  audit_blocks: "they name callers by pseudonym, and must still verify",
  audit_anchors: "the start of each audit chain",
  api_keys: "an erasure takes the names out of those that have ended, and lists the others",
  controls: "an erasure must not lift a block, so it leaves a keyed hash of the name",
  replays: "hashes that live for minutes",
  peers: "the deployment's own",
  peer_counts: "the deployment's own",
  migrations: "the deployment's own",
  settings: "the deployment's own",
  signing_keys: "the deployment's own",
  nodes: "the deployment's own",
  restores: "the deployment's own",
  writers: "the deployment's own",
  sweeps: "the deployment's own",
};

export const namesOf = <Tables extends object>(tables: Tables) => Object.keys(tables) as (keyof Tables)[];
