import type { HostedSkill } from "../../agent/agent.js";
import type { Ending, TaskRecord } from "../../store/task-record.js";
import type { PauseCause } from "../machine/pause.js";
import type { Transition } from "../machine/update.js";
import type { RunContext } from "../options.js";
import type { Halt } from "./halt.js";
import type { ResultQueue } from "./queue.js";
import type { Scope } from "./scope.js";
import type { Secrets } from "./secrets.js";
import type { LazySignal } from "./signal.js";

/** The states of a run. run.ts describes each one, with its transitions. */
export type StateName =
  | "starting"
  | "running"
  | "straying"
  | "completing"
  | "stopping"
  | "compensating"
  | "handingOver"
  | "suspending"
  | "suspended"
  | "closing"
  | "closed";

/** What the parts of a run (its journal, calls, waits, deadline and output) use of its state machine. */
export interface RunCore {
  readonly engine: RunContext;
  readonly skill: HostedSkill;
  /** The latest version of the task. */
  readonly task: TaskRecord;
  /** The task as it was when this node leased it. */
  readonly leased: TaskRecord;
  readonly queue: ResultQueue;
  readonly scope: Scope;
  readonly secrets: Secrets;
  /** The handler's abort signal. */
  readonly cancellation: LazySignal;
  /** Whether the task is ending early, so that no new effect may be attempted. */
  readonly stopping: boolean;
  /** Whether the run has given up its task, and can no longer write. */
  readonly hasLeft: boolean;
  /** Whether another agent is doing work that must be canceled if the task ends. */
  readonly hasRemoteWork: boolean;
  /** How many commits the run has requested. */
  commitCount: number;
  /** Set if the run began before its task was stored. Writes the task, and resolves once it is durable. */
  readonly storeTask: (() => Promise<unknown>) | undefined;
  is(...names: StateName[]): boolean;
  /** Commits under this run's lease. Rejects with `WriteConflict` if a unique key is taken, and otherwise with `Halt`. */
  commit(transition: Transition): Promise<void>;
  /** Runs brief engine work, during which no result is delivered and the task neither parks nor completes. */
  hold<T>(work: () => T | Promise<T>): Promise<T>;
  /** Asks the state machine to advance, once the pending promise reactions have run. */
  schedule(): void;
  /** The handler made a call or ended. If the run was suspended, it no longer matches the stored task and is dropped. */
  noteHandlerActivity(): void;
  /** The handler has reached every effect in the journal. */
  caughtUp(): void;
  /** Fails the task for a mistake in the agent's code, even if the handler catches the error that this returns. */
  authoringError(advice: string): Error;
  /** Handles a failure of the engine's own work, which no handler may catch. Returns the error to throw. */
  handleFailure(error: unknown): Halt;
  /** Pauses the task for an operator. Returns the error to throw. */
  pause(cause: PauseCause): Halt;
  /** Ends the task early for a reason outside the handler. If it is already stopping, the first reason is kept. */
  stop(ending: Ending): void;
  /** Ends the task without waiting for work in flight. An earlier reason for stopping is kept. */
  endNow(reason: Ending): void;
  /** Starts no more calls, and releases the task to another run. Ignored for a task that cannot be replayed. */
  handOver(): void;
  /** Releases the task at once, because time has run out. The next run finds out what became of effects in flight. */
  interrupt(): void;
}
