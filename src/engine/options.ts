import type { Logger } from "pino";
import type { Agent } from "../agent/agent.js";
import type { Admitted, Gate } from "../gate/gate.js";
import type { Secret } from "../keys/secret.js";
import type { JournalEntry } from "../store/journal.js";
import type { Store } from "../store/store.js";
import type { TaskRecord } from "../store/task-record.js";
import type { Clock } from "./clock.js";
import type { CallLimits } from "./isolation/call-limits.js";
import type { HandlerMemory } from "./isolation/memory.js";
import type { SuspectsUnderTest } from "./isolation/suspects.js";
import type { Ledger } from "./ledger.js";
import type { Locks } from "./locks.js";
import type { TaskUpdate } from "./machine/update.js";
import type { NodeLease } from "./node-lease.js";
import type * as ports from "./ports.js";
import type { Watchers } from "./watch/watchers.js";

/** Times are in milliseconds. */
export interface EngineSettings {
  limits: { streams: number; streamsPerOwner: number; bodyBytes: number; outputBytes: number; running: number };
  deadlines: { running: number; waiting: number; approval: number; drain: number };
  cluster: { lease: number; poll: number };
  approvals: { clients: readonly string[] };
}

export interface EngineOptions {
  agent: Agent;
  store: Store;
  gate: Gate;
  secret: Secret;
  settings: EngineSettings;
  log: Logger;
  clock: Clock;
  /** `memory`, `suspects` and `callLimits` are shared by all agents in the process. */
  memory: HandlerMemory;
  suspects: SuspectsUnderTest;
  callLimits: CallLimits;
  publicUrl(): string;
  /** The names of the OAuth providers that `task.credential` may use. */
  providers?: readonly string[];
  /** If absent, access tokens from sign-ins are never refreshed. */
  refreshTokens?: ports.RefreshTokens;
  push: ports.WebhookPort;
  /** Absent if `approvals.notify` is empty. */
  notifyApprovers?: ports.NotifyApprovers | undefined;
  files: ports.FileDependencies;
  tools: ports.ToolsByName;
  peers?: ports.PeerDependencies;
  /** Saves a commit by recording a replayable task's first effect in the commit that accepts the task. */
  intent?(engine: NodeContext, task: TaskRecord, now: number, admitted: Admitted): TaskUpdate | undefined;
  traceRun?: ports.StartRunTrace;
  observe?: ports.CommitObserver;
  testing?: ReplayTestHooks | undefined;
}

/** Lets `legate/testing` force replays without the interrupted handlers noticing. */
export interface ReplayTestHooks {
  /** Whether to replay the handler from the top after every named call. */
  replay: boolean;
  /** Whether a run stays in memory when its task parks. */
  keepsRun(): boolean;
  /** Receives the function that aborts a dropped run's pending calls, to call when the test ends. */
  dropped(abort: () => void): void;
}

/** What a run of a handler may use: the engine's options, and the parts of the engine that do not depend on runs. */
export interface RunContext extends Omit<EngineOptions, "gate" | "push" | "memory" | "suspects"> {
  gate: Pick<
    Gate,
    | "readmit"
    | "evaluate"
    | "overBudget"
    | "chargeBudgets"
    | "hiddenSkills"
    | "stopReason"
    | "isActive"
    | "allowsWithoutRecord"
  >;
  ledger: Ledger;
  locks: Locks;
  watchers: Watchers;
  lease: Pick<NodeLease, "holds" | "confirm">;
  scheduler: { wakeAt(time: number): void };
  /** With tracing on, each run gets a copy of the context, with its spans here and their ids bound to `log`. */
  trace?: ports.RunTrace;
  /** Set in a dry run, where a call with no stored result calls `skip` instead of doing its work. */
  dryRun?: {
    skip(): Promise<never>;
    /** Entries that the run finds in its journal, although they are not stored yet. */
    assumed: ReadonlyMap<string, JournalEntry>;
  };
  /** A keyed hash, for keys that are kept after the data that they were derived from is erased. */
  hash(text: string): string;
}

/** What the runner and the scheduler may use. A dry run has neither, so it builds only a `RunContext`. */
export interface NodeContext extends RunContext, EngineOptions {
  gate: Gate;
  lease: NodeLease;
}
