/** The interface that hides the differences between the official SDK's major versions. */
import type { Caller } from "../agent/caller.js";
import type { Message, Task } from "../protocol/types.js";

/** The user that an executor finds in `requestContext.context.user`. */
export interface LegateUser {
  isAuthenticated: boolean;
  /** An opaque id of the task's owner. It is the same for all of one caller's tasks, and unique to that caller. */
  userName: string;
  caller: Caller;
}

/** The input of one call of `execute`, as A2A 1.0 JSON. */
export interface ExecutorRequest {
  message: Message & { taskId: string; contextId: string };
  /** Present for a follow-up. */
  task: Task | undefined;
  references: Task[] | undefined;
  user: LegateUser;
  extensions: string[] | undefined;
}

export interface Bus {
  on(name: "event", listener: (event: unknown) => void): unknown;
  on(name: "finished", listener: () => void): unknown;
}

export interface Sdk {
  /** Whether the events end when `execute` returns, even without a final status. */
  endsOnReturn: boolean;
  createBus(): Bus;
  createContext(request: ExecutorRequest): unknown;
  /** Converts an event that the executor published to an A2A 1.0 stream event, without validating it. */
  toStreamEvent(published: unknown): unknown;
}
