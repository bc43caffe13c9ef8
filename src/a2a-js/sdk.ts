/** What differs between the SDK's major versions. */
import type { Caller } from "../agent/caller.js";
import type { Message, Task } from "../protocol/types.js";

/** `requestContext.context.user`. */
export interface LegateUser {
  isAuthenticated: boolean;
  /** Stands for the task's owner: the same for all of one caller's tasks, and for no one else's. */
  userName: string;
  caller: Caller;
}

/** One call of `execute`, as plain A2A 1.0 JSON. */
export interface Request {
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
  /** Whether a turn is over when `execute` returns, whatever has been published by then. */
  endsOnReturn: boolean;
  createBus(): Bus;
  createContext(request: Request): unknown;
  /** What an executor published, in the shape of a 1.0 stream's event. It has not been checked. */
  eventOf(published: unknown): unknown;
}
