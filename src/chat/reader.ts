/** Reads the events of a task that belong to one assistant message. */
import type { Client } from "../client/client.js";
import type { CallOptions } from "../client/options.js";
import type { TaskStream } from "../client/task-stream.js";
import type { JsonObject, StreamResponse, Task } from "../protocol/types.js";

/**
 * Each message of the user begins a new assistant message. A follow-up's metadata holds the last event that was shown
 * before it, so the task's events are divided in the same way after a reload. `task` must have its history.
 */
export class TaskReader {
  readonly stream: TaskStream;
  /** The last event that belongs to earlier assistant messages, or 0. */
  readonly after: number;
  /** The id of the follow-up to which the message replies, if it replies to one. */
  readonly followUpId: string | undefined;
  readonly #stop = new AbortController();
  #shown: number;
  #sending: Promise<unknown> | undefined;

  constructor(
    client: Client,
    readonly task: Task,
    options: CallOptions,
  ) {
    const message = task.history?.findLast(({ role }) => role === "ROLE_USER");
    const shown = Object(message?.metadata?.chat).lastEventId;
    this.followUpId = shown === undefined ? undefined : message?.messageId;
    this.after = this.#shown = Math.max(lastAnsweredEvent(task), Number(shown) || 0);
    const signal = options.signal ? AbortSignal.any([options.signal, this.#stop.signal]) : this.#stop.signal;
    // An approval can take a day, and the message stays open meanwhile.
    const timeout = Number.POSITIVE_INFINITY;
    this.stream = client.watch(task.id, { ...options, signal, lastEventId: this.after, timeout });
  }

  /** Whether the task has accepted a follow-up, whose reply gets the remaining events. */
  get followedUp(): boolean {
    return this.#stop.signal.aborted;
  }

  async *events(): AsyncGenerator<StreamResponse> {
    try {
      for await (const event of this.stream) {
        while (this.#sending) await this.#sending;
        if (this.followedUp) return;
        this.#shown = this.stream.lastEventId ?? this.#shown;
        yield event;
      }
    } catch (error) {
      if (!this.followedUp) throw error;
    }
  }

  /** Holds the events back while `send` runs. They end if it succeeds, and otherwise continue. */
  followUp<T>(send: (metadata: JsonObject) => Promise<T>): Promise<T> {
    const sent = send({ chat: { lastEventId: this.#shown } });
    this.#sending = sent
      .then(
        () => this.#stop.abort(),
        () => {},
      )
      .finally(() => {
        this.#sending = undefined;
      });
    return sent;
  }
}

/** The number of the event that asked the last answered question, or 0. Legate ends a status message's id with it. */
function lastAnsweredEvent({ id, history = [] }: Task): number {
  const answered = history.slice(
    0,
    history.findLastIndex(({ role }) => role === "ROLE_USER"),
  );
  const question = answered.findLast(({ metadata }) => Object(metadata?.legate).question !== undefined);
  return Number(question?.messageId.slice(`${id}.`.length)) || 0;
}
