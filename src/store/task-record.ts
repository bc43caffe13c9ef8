/** A task as it is stored: a small record that every commit replaces, and an append-only log. */
import type { EffectClass, Evidence, Outcome } from "../agent/effect.js";
import type { Artifact, Json, JsonObject, Message, TaskState, TaskStatus } from "../protocol/types.js";
import type { Principal } from "./audit-record.js";

export interface TaskRecord {
  id: string;
  contextId: string;
  /** Its turn number in the conversation, higher than that of every earlier task and reply. Absent for the first. */
  turn?: number | undefined;
  /** The hosting agent's name and major version. */
  agent: string;
  major: number;
  /** The agent's full version when the task started. Absent in tasks of format 9. */
  startedOn?: string | undefined;
  skill: string;
  effect: EffectClass;
  replayable: boolean;
  principal: Principal;
  /** The action of the request that started the task. Policy is evaluated for it again when the task resumes. */
  action: string;
  extensions?: readonly string[] | undefined;
  /**
   * Where the validated input is stored: in the message if the schema changed nothing, otherwise in the journal. Absent
   * if there is no schema, and in a task of format 9 that has not run since the upgrade.
   */
  input?: "message" | "journal" | undefined;
  /** The caller accepts text but not JSON, so data parts of artifacts are returned as text. They are stored as data. */
  textOnly?: true | undefined;
  createdAt: number;
  /** The time by which the task must end, if its first message set one. */
  deadline?: number | undefined;
  /** The owner's latest credential, if the skill delegates. Delegation stops when the credential expires. */
  authority?: Principal | undefined;
  /** The span of the request that started the task. It is the parent of every run's span, on any node. */
  trace?: TraceContext | undefined;
  /** The failed task that this one retries. */
  retryOf?: string | undefined;
  /** For a retry, the id of the task that the caller started. Its handler sees this id, so that a replay matches. */
  firstId?: string | undefined;
  /** The task that retries this one. */
  retriedAs?: string | undefined;

  state: TaskState;
  /** The time of the latest status. */
  updatedAt: number;
  outcome?: Outcome | undefined;
  /** Set when the task must end but still has effects to settle or compensate. */
  ending?: Ending | undefined;

  /** Incremented by each commit. A commit based on any other version is rejected. */
  version: number;
  logSize: number;
  events: number;
  /** The number of messages that the owner has sent. */
  messages: number;
  /** The owner's messages that answered no question. */
  unasked?: { count: number; bytes: number } | undefined;
  /** Absent until a message arrives in the task's inbox. */
  inbox?: Inbox | undefined;
  outputBytes: number;
  /** The total size of the task's files. Absent if it has none. */
  fileBytes?: number | undefined;
  /** Set while `node` may have stored chunks that follow `events` and are not in the log yet. See chunks/chunks.ts. */
  buffering?: true | undefined;

  /** The node that is running the handler. With `epoch`, which counts the runs, it forms the task's lease. */
  node?: string | undefined;
  epoch: number;
  /** When a task that no node holds should be picked up. */
  dueAt?: number | undefined;
  /** Set while the task waits for the earlier tasks of its conversation. It fails if it still does at this time. */
  queuedUntil?: number | undefined;
  /** The number of consecutive runs that crashed without making progress. */
  crashes?: number | undefined;
  /** Set from the second consecutive crash. */
  suspect?: Suspect | undefined;
  /** An estimate of the memory that the input and journal take once they are parsed. */
  parsedBytes?: number | undefined;
  /**
   * Set if the store was restored while the task was unfinished, so the task may have done more than its journal shows.
   * Becomes `new-keys` once a new result may have changed its effects' keys. An operator's resume clears it.
   */
  restored?: "same-keys" | "new-keys" | undefined;
  /** When the restore was detected. Any attempt that the restore lost started before this time. */
  restoredAt?: number | undefined;
  paused?: Paused | undefined;
  /** Since when a transient failure, such as an outage, has kept the task from running. */
  deferredSince?: number | undefined;

  /** The number of journal entries written, which is used to order them. */
  journaled?: number | undefined;
  /** The number of entries that came from outside the run: answers, approvals, credentials and callbacks. */
  inputs?: number | undefined;
  /** The number of progress messages that a replay must not repeat. */
  progress?: number | undefined;
  /** The total of its calls of `task.spend`. */
  spent?: { tokens: number; cents: number } | undefined;
  /** The slots of its push configurations. Absent while it has none. */
  webhooks?: readonly string[] | undefined;
  waits?: readonly Wait[] | undefined;
  /** The latest question put to the owner, until it is answered. It stays set if the question is withdrawn. */
  asked?: AskedQuestion | undefined;
  effects?: EffectCounts | undefined;
  /** Set once the task has started a task on another agent. Stopping it then needs a run, to cancel the remote task. */
  remote?: true | undefined;
}

export interface Inbox {
  /** The messages that the handler has not read, each with its number among the owner's messages and its `messageId`. */
  unread: readonly { number: number; id: string }[];
  /** The order of the last journal entry that was stored before the latest message arrived. */
  arrivedAfter: number;
}

/** The probation state of a task that is suspected of crashing its process. */
export interface Suspect {
  phase: "delayed" | "running" | "survived";
  /** The most suspects that may run at once, including this one. */
  group: number;
  /** How many milliseconds the task must run to count as having survived. */
  window: number;
  /** The number of consecutive crashes in which it was the only suspect running. */
  strikes: number;
}

export const PAUSE_REASONS = ["diverged", "version", "restored", "crashing"] as const;

export type PauseReason = (typeof PAUSE_REASONS)[number];

/** Why a task is paused until its cause is fixed. */
export interface Paused {
  reason: PauseReason;
  since: number;
  /** The name of the call that the replay missed or could not make. */
  call?: string | undefined;
  /** What went wrong, for operators. It contains none of the task's data except the names of calls. */
  problem: string;
  /** The version of the agent that paused it. */
  version: string;
}

export interface AskedQuestion {
  slot: string;
  /** The question replaced an unanswered one, and the owner has not seen it yet. */
  unseen?: true | undefined;
}

/** The headers of W3C Trace Context: `traceparent`, and perhaps `tracestate`. */
export type TraceContext = Record<string, string>;

export interface EffectCounts {
  /** Effects and compensations that have begun and have no result. */
  open: number;
  happened: number;
  /** Effects that happened, and whose compensation has not begun. */
  compensable: number;
}

/** Why a task is ending. The outcome is derived from this and from the task's effects. */
export interface Ending {
  as: "completed" | "canceled" | "rejected" | "failed";
  /** The message for the caller. */
  text?: string | undefined;
  errorId?: string | undefined;
}

/** What a parked task is waiting for, with a deadline. `slot` is the journal slot that will hold the result. */
export type Wait = {
  slot: string;
  until: number;
  /** The handler set `until`, and gets a timeout when it passes. Without this, the task ends at that time. */
  timesOut?: true | undefined;
} & (
  | { kind: "answer"; id?: string | undefined }
  /** With `polls`, the task wakes only to poll a peer or to try a call again, which is not shown to its caller. */
  | { kind: "time"; polls?: true | undefined }
  /** With `throwsOnDenial`, a denial wakes the handler instead of ending the task. */
  | { kind: "approval"; throwsOnDenial?: true | undefined; id: string }
  | CredentialWait
);

export interface CredentialWait {
  kind: "credential";
  name: string;
  /** Absent if policy only asks the owner to present a token with these scopes, and no credential is stored. */
  resource?: string | undefined;
  scopes: readonly string[];
  provider?: string | undefined;
}

export interface StatusEntry {
  event: number;
  status: TaskStatus;
  metadata?: JsonObject | undefined;
}

export interface ArtifactEntry {
  event: number;
  artifact: Artifact;
  append?: boolean | undefined;
  lastChunk?: boolean | undefined;
  metadata?: JsonObject | undefined;
  /** Set if the entry's text is that of several consecutive events. chunks/fold.ts encodes their `lengths`. */
  folded?: { count: number; lengths: string } | undefined;
}

/** An operator's verdict on effects whose outcome was unknown. */
export type Settlement = { happened: boolean; note: string; at: string };

/** An error as operators see it. It is a payload, since it may quote the task's data. */
export interface ErrorReport {
  message: string;
  /** Includes the stacks of the error's causes. */
  stack: string;
}

/** An error in the agent's code. Only operators see it. */
export interface Failure extends ErrorReport {
  /** What failed. It contains none of the task's data except the names of calls. */
  summary: string;
  errorId?: string | undefined;
  /** Set if the error ended the task, with the call that threw it, if any, and the order of the last result delivered. */
  ending?: { call?: { kind: string; name: string } | undefined; delivered: number } | undefined;
}

/** A person's decision about the task. Only operators see it. */
export interface LoggedDecision {
  /** The action's name in the audit log. */
  action: string;
  /** The person's pseudonym. */
  by: string;
  /** For an approval of an effect: its name, and whether the approver changed its arguments. */
  effect?: string | undefined;
  edited?: true | undefined;
}

/** An entry of a task's log. Status and artifact entries are the task's events, numbered from 1. */
export type LogEntry =
  | StatusEntry
  | ArtifactEntry
  | { message: Message }
  | { evidence: Evidence }
  | { settlement: Settlement }
  | { remembered: { name: string; data: Json } }
  | { failure: Failure }
  | { decision: LoggedDecision };
