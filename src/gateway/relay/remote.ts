/** The other side of a relay: an agent that has tasks of its own, in another process or in this one. */
import type { Run } from "../../engine/run/run.js";
import type { Message, Part, StreamResponse } from "../../protocol/types.js";
import type { Bytes } from "../../store/blobs/backend.js";
import type { RelayState } from "./state.js";

/** A remote task's events, until it has ended or asks a question. */
export type Events = AsyncIterable<StreamResponse>;

export interface Sending {
  signal: AbortSignal;
  state: RelayState;
}

/** One run's way to the remote agent. Every id here is the remote's. */
export interface Remote {
  /** The id that the remote task will have, where that is known before the agent says so. */
  readonly taskId?: string;
  /** Whether dropping the stream of a send could lose part of the answer, or make the agent cancel its task. */
  readonly needsStream?: boolean;
  /** The message with the content of the files that the agent may not be given by URL. */
  withFiles?(message: Message, signal: AbortSignal): Promise<Message>;
  /** Throws `Undelivered` where the agent certainly did not take the message. */
  send(message: Message, sending: Sending): Events;
  /** Follows a task that is under way, beginning with the whole Task. Absent where the work ends with this process. */
  attach?(taskId: string, signal: AbortSignal): Events;
  /** Whether a message that arrives twice counts once. */
  repeatsSafely?(signal: AbortSignal): Promise<boolean>;
  cancel(taskId: string): Promise<void>;
  /** The content behind a part's URL, unless callers may be given the URL itself. Throws where neither will do. */
  download?(part: Part, signal: AbortSignal): Bytes | undefined;
}

export type OpenRemote = (run: Run) => Remote;

/** A failure whose message is written for the caller. Its cause is only logged. */
export class RelayError extends Error {
  override readonly name = "RelayError";
}

/** The message never left, or the agent refused it. */
export class Undelivered extends RelayError {}
