/** The interface that a relay drives: an agent with its own tasks, in another process or in this one. */
import type { Run } from "../../engine/run/run.js";
import type { Message, Part, StreamResponse } from "../../protocol/types.js";
import type { Bytes } from "../../store/blobs/backend.js";
import type { RelayState } from "./state.js";

/** A remote task's events, until it has ended or asks a question. */
export type RemoteEvents = AsyncIterable<StreamResponse>;

export interface SendContext {
  signal: AbortSignal;
  state: RelayState;
}

/** One run's connection to the remote agent. All the ids here are the remote agent's. */
export interface Remote {
  /** The remote task's id, if it is known before the agent's first event. */
  readonly taskId?: string;
  /** Whether dropping the stream of a send could lose part of the answer, or make the agent cancel its task. */
  readonly needsStream?: boolean;
  /** Inlines the files that must not be passed to the agent by URL. */
  withFiles?(message: Message, signal: AbortSignal): Promise<Message>;
  /** Throws UndeliveredError if the agent certainly did not accept the message. */
  send(message: Message, sending: SendContext): RemoteEvents;
  /** Follows a running task, starting with a Task snapshot. Undefined for an agent that runs in this process. */
  attach?(taskId: string, signal: AbortSignal): RemoteEvents;
  /** Whether the agent deduplicates messages. */
  repeatsSafely?(signal: AbortSignal): Promise<boolean>;
  cancel(taskId: string): Promise<void>;
  /** Downloads a part's URL. Returns undefined if callers may see the URL itself, and throws if neither is allowed. */
  download?(part: Part, signal: AbortSignal): Bytes | undefined;
}

export type OpenRemote = (run: Run) => Remote;

/** A failure whose message is written for the caller. Its cause is only logged. */
export class RelayError extends Error {
  override readonly name = "RelayError";
}

/** The message was never sent, or the agent rejected it. */
export class UndeliveredError extends RelayError {}
