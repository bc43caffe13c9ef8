/** Follows a task to its end across broken streams: by resuming, by subscribing again, or by polling. */
import { isTerminal } from "../protocol/states.js";
import type { Message, SendMessageRequest, StreamResponse, Task, TaskState, TaskStatus } from "../protocol/types.js";
import type { StreamEvent } from "./bindings/binding.js";
import type { Connection } from "./connection.js";
import { amended, ClientError, tooLarge, uncertain } from "./errors.js";
import { fold } from "./fold.js";
import { retryAfter } from "./http-times.js";
import type { CallOptions } from "./options.js";
import { type Result, resultOf } from "./result.js";
import { LONGEST_PAUSE } from "./retry.js";
import { type Bounds, backoff, sleep } from "./time.js";

export interface FollowOptions extends CallOptions {
  /** Asks with GetTask this often, in milliseconds, and opens no subscription. */
  pollEvery?: number;
  /** How long an agent may stay out of reach before the call fails, in milliseconds. A minute by default. */
  reconnectFor?: number;
}

export interface Plan {
  /** A message to send, or the id of a task. */
  start: SendMessageRequest | string;
  /** Whether a state that is not terminal ends the stream. */
  stopsAt(state: TaskState): boolean;
  options: FollowOptions & Bounds;
  maxStreamBytes: number;
}

type Events = AsyncGenerator<StreamResponse, void>;

/** A task's events, for one `for await`. Nothing is sent until it is read, and leaving early does not cancel the task. */
export class TaskStream implements AsyncIterable<StreamResponse> {
  /** The task as of the last event that was read. */
  task: Task | undefined;
  /** The number of that event. `watch` can resume from it, also in another process. */
  lastEventId: number | undefined;

  readonly #connection: Connection;
  readonly #plan: Plan;
  readonly #events: Events;
  #message: Message | undefined;
  #failure: unknown;
  #done = false;
  #bytes = 0;
  /** Attempts since the task last moved on, which set the pause before the next. */
  #idle = 0;
  /** When the agent went out of reach, if it is. */
  #lostAt: number | undefined;
  /** The least pause before a reconnection, if a stream has named one. */
  #retry = 0;
  #polled = "";
  /** Whether the agent began from the task's first event, as a Legate does with a task too large for one. */
  #replayed = false;

  /** @internal */
  constructor(connection: Connection, plan: Plan) {
    this.#connection = connection;
    this.#plan = plan;
    this.lastEventId = typeof plan.start === "string" ? plan.options.lastEventId : undefined;
    this.#events = this.#follow();
  }

  [Symbol.asyncIterator](): Events {
    return this.#events;
  }

  /** Reads what is left of the stream, and gives the task as it then stands. */
  async result(): Promise<Result> {
    for await (const _ of this.#events);
    if (this.#failure) throw this.#failure;
    return resultOf({ task: this.task, message: this.#message });
  }

  async *#follow(): Events {
    const { start, options } = this.#plan;
    try {
      let failure = typeof start === "string" ? undefined : yield* this.#send(start);
      const id = typeof start === "string" ? start : (this.task?.id ?? "");
      for (let first = typeof start === "string"; !this.#done; first = false) {
        if (!first) await sleep(this.#pause(failure), options);
        failure = yield* this.#catchUp(id);
        this.#lostAt = failure && (this.#lostAt ?? Date.now());
        if (this.#lostAt && Date.now() - this.#lostAt >= (options.reconnectFor ?? 60_000)) throw failure;
      }
    } catch (error) {
      const taskId = this.task?.id ?? (typeof start === "string" ? start : start.message.taskId);
      this.#failure =
        error instanceof ClientError
          ? amended(error, { taskId, delivery: this.task ? "unknown" : error.delivery })
          : error;
      throw this.#failure;
    }
  }

  #pause(failure: ClientError | undefined): number {
    const pause = this.#plan.options.pollEvery ?? backoff(this.#idle++);
    const asked = Math.max(failure ? retryAfter(failure.headers) : 0, this.#retry);
    return Math.max(pause, Math.min(asked, LONGEST_PAUSE));
  }

  async *#send(request: SendMessageRequest): AsyncGenerator<StreamResponse, ClientError | undefined> {
    const options = { ...this.#plan.options, lastEventId: undefined };
    if (this.#streams) {
      const { failure } = yield* this.#read(this.#connection.open("SendStreamingMessage", request, options), "send");
      if (failure && !this.task) throw failure;
      if (failure) return failure;
    } else {
      const answer = await this.#connection.call("SendMessage", request, options);
      this.#apply(answer);
      yield answer;
    }
    if (this.task) this.#done ||= this.#stopsAt(this.task.status.state);
    else if (!this.#done) throw uncertain("STREAM_ENDED", "The stream ended before it named a task");
    return undefined;
  }

  /** One round of learning what happened. Gives the failure, if the agent was out of reach. */
  async *#catchUp(id: string): AsyncGenerator<StreamResponse, ClientError | undefined> {
    const resumes = this.#connection.repeatsSafely;
    const lastEventId = resumes ? this.lastEventId : undefined;
    const options = { ...this.#plan.options, idempotencyKey: undefined, retries: 0 };
    if (this.#streams) {
      const events = this.#connection.open("SubscribeToTask", { id }, { ...options, lastEventId });
      const { opening, failure } = yield* this.#read(events, lastEventId === undefined ? "subscription" : "resumption");
      if (this.#done) return undefined;
      // Where events are kept, waiting for them loses none, as a snapshot would.
      if (resumes && failure?.transient) return failure;
      if (failure?.transient && retryAfter(failure.headers) > 0) return failure;
      const reopens = !failure || failure.code === "UNAUTHENTICATED";
      if (resumes && reopens && opening?.task && !isTerminal(opening.task.status.state)) return undefined;
    }
    // A failed subscription proves nothing: some agents refuse one to a task that is paused or has just ended.
    let task: Task;
    try {
      task = await this.#connection.call("GetTask", { id }, { ...options, lastEventId: undefined });
    } catch (error) {
      if (error instanceof ClientError && error.transient) return error;
      throw error;
    }
    this.#done = this.#stopsAt(task.status.state);
    const polled = JSON.stringify(task);
    if (polled === this.#polled && !this.#done) return undefined;
    this.#polled = polled;
    this.lastEventId = undefined;
    this.#apply({ task });
    yield { task };
    return undefined;
  }

  /** Reads one stream. Gives its first event, and the failure that ended it if there is a way past that. */
  async *#read(events: AsyncIterable<StreamEvent<StreamResponse>>, kind: "send" | "subscription" | "resumption") {
    const { maxStreamBytes } = this.#plan;
    let opening: StreamResponse | undefined;
    try {
      for await (const { id, response, bytes, retry } of events) {
        const opens = !opening && response.task !== undefined;
        opening ??= response;
        this.#lostAt = undefined;
        this.#retry = retry ?? this.#retry;
        this.#bytes += bytes;
        if (this.#bytes > maxStreamBytes) throw tooLarge("maxStreamBytes", maxStreamBytes);
        // The Task that opens a resumed stream is bare, and may be ahead of the events that follow it.
        const bare = opens && kind === "resumption" && id === undefined;
        const numbered = id !== undefined && this.#connection.repeatsSafely;
        if (bare ? this.task : numbered && !opens && id <= (this.lastEventId ?? 0)) continue;
        const status = bare ? undefined : (response.task ?? response.statusUpdate)?.status;
        if (opens && status?.state === "TASK_STATE_SUBMITTED") this.#replayed = this.#mayReplay(kind);
        // The Task that opens the stream of an answer may still show the question.
        if (status) this.#done = opens && kind === "send" ? isTerminal(status.state) : await this.#endsWith(status);
        if (numbered) this.lastEventId = id;
        if (!opens) this.#idle = 0;
        this.#apply(response);
        yield response;
        if (this.#done) break;
      }
    } catch (error) {
      if (error instanceof ClientError && (error.fromAgent || error.transient)) return { opening, failure: error };
      throw error;
    }
    return { opening };
  }

  #mayReplay(kind: string): boolean {
    const { start } = this.#plan;
    const exists = kind !== "send" || (typeof start !== "string" && start.message.taskId !== undefined);
    return exists && this.#connection.repeatsSafely;
  }

  /** Among replayed events, a question or a need for authorization may have been met long ago. */
  async #endsWith({ state, message }: TaskStatus): Promise<boolean> {
    if (!this.#replayed || isTerminal(state) || !this.#plan.stopsAt(state)) return this.#stopsAt(state);
    const options = { ...this.#plan.options, idempotencyKey: undefined, lastEventId: undefined };
    try {
      const { status } = await this.#connection.call("GetTask", { id: this.task?.id ?? "", historyLength: 0 }, options);
      return status.state === state && status.message?.messageId === message?.messageId;
    } catch (error) {
      if (error instanceof ClientError && error.code === "TOO_LARGE") return true;
      throw error;
    }
  }

  #apply(event: StreamResponse): void {
    this.task = fold(this.task, event);
    if (event.message && !this.task) {
      this.#message = event.message;
      this.#done = true;
    }
  }

  #stopsAt(state: TaskState): boolean {
    return isTerminal(state) || this.#plan.stopsAt(state);
  }

  get #streams(): boolean {
    return this.#plan.options.pollEvery === undefined && this.#connection.card.capabilities.streaming === true;
  }
}
