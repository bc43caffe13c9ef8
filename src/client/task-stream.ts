/**
 * Follows a task to its end across broken streams, by resuming, subscribing again or polling. The client, delegation
 * and the gateway all read other agents' tasks through this class.
 *
 * A Legate agent numbers and stores its events, so its streams can be resumed without loss. For any other agent, the
 * result is compared with the stored task whenever events may be missing: see ResultAssembler.
 */
import { isInterrupted, isTerminal } from "../protocol/states.js";
import type { SendMessageRequest, StreamResponse, Task, TaskState, TaskStatus } from "../protocol/types.js";
import { findVersion, PROTOCOL_VERSION, VERSIONS } from "../protocol/versions.js";
import type { Connection } from "./connection.js";
import { hasArtifacts, mayAskInHistory, needsHistory } from "./content.js";
import { ClientError, tooLarge, withDelivery } from "./errors.js";
import { retryAfter } from "./http-times.js";
import { type OpenStream, type OrderedEvent, withLateEvents } from "./late-events.js";
import type { CallOptions } from "./options.js";
import { type PacingOptions, ReconnectSchedule } from "./reconnect-schedule.js";
import { type Result, resultOf } from "./result.js";
import { ResultAssembler } from "./result-assembler.js";
import { ImpliedStatus, isStreamRefusal } from "./stream-ending.js";
import { TaskRequests } from "./task-requests.js";
import { type Bounds, sleep } from "./time.js";

export interface FollowOptions extends CallOptions, PacingOptions {}

export interface StreamPlan {
  /** A message to send, or the id of a task. */
  start: SendMessageRequest | string;
  /** Whether a non-terminal state ends the stream. */
  stopsAt(state: TaskState): boolean;
  options: FollowOptions & Bounds & { maxStreamBytes: number };
  /** Whether an earlier reader of this task was sent artifacts. */
  hadArtifacts?: boolean | undefined;
  /** How much history a poll asks for. The rest is fetched only if the result may be in it. */
  historyLength?: number;
}

type TaskEvents<Return = void> = AsyncGenerator<StreamResponse, Return>;
type StreamKind = "send" | "subscription" | "resumption";

/** The first event of a stream, and the recoverable error that ended the stream, if any. */
type StreamEnd = { opening: StreamResponse | undefined; failure?: ClientError };

/** A task's events, for one `for await`. Nothing is sent until it is read, and stopping does not cancel the task. */
export class TaskStream implements AsyncIterable<StreamResponse> {
  /** The number of the last event that was read. `watch` can resume from it, also in another process. */
  lastEventId: number | undefined;

  readonly #connection: Connection;
  readonly #plan: StreamPlan;
  readonly #events: TaskEvents;
  readonly #assembler: ResultAssembler;
  readonly #requests: TaskRequests;
  readonly #schedule: ReconnectSchedule;
  #failure: unknown;
  #done = false;
  #bytes = 0;
  /** Set once the agent's streams have proved unusable. */
  #pollsOnly = false;
  /** The task at the last poll, as JSON. */
  #polled = "";
  #implied: ImpliedStatus | undefined;
  /** Whether the agent is replaying all events. A Legate agent does so when the task is too large for one event. */
  #replayed = false;

  /** @internal */
  constructor(connection: Connection, plan: StreamPlan) {
    this.#connection = connection;
    this.#plan = plan;
    this.#assembler = new ResultAssembler(plan);
    this.#requests = new TaskRequests(connection, plan.options);
    this.#schedule = new ReconnectSchedule(plan.options);
    this.lastEventId = typeof plan.start === "string" ? plan.options.lastEventId : undefined;
    this.#events = this.#follow();
  }

  /** The task as of the last event that was read. */
  get task(): Task | undefined {
    return this.#assembler.task;
  }

  [Symbol.asyncIterator](): TaskEvents {
    return this.#events;
  }

  /** Reads the rest of the stream. Returns the task in its latest state, or the agent's Messages joined into one. */
  async result(): Promise<Result> {
    for await (const _ of this.#events);
    if (this.#failure) throw this.#failure;
    const { task } = this;
    return resultOf({ task, message: task ? undefined : this.#assembler.lastMessage });
  }

  async *#follow(): TaskEvents {
    const { start, options } = this.#plan;
    try {
      let failure = typeof start === "string" ? undefined : yield* this.#send(start);
      const id = typeof start === "string" ? start : (this.task?.id ?? "");
      for (let first = typeof start === "string"; !this.#done; first = false) {
        if (!first) await sleep(this.#nextDelay(failure), options);
        failure = yield* this.#reconnect(id);
        this.#schedule.noteAttempt(failure);
      }
    } catch (error) {
      const taskId = this.task?.id ?? (typeof start === "string" ? start : start.message.taskId);
      this.#failure =
        error instanceof ClientError
          ? withDelivery(error, { taskId, delivery: this.task ? "unknown" : error.delivery })
          : error;
      throw this.#failure;
    }
  }

  #nextDelay(failure: ClientError | undefined): number {
    const polling = !this.#subscribes && this.#polled !== "";
    return this.#schedule.nextDelay(failure, { polling, confirming: this.#implied !== undefined });
  }

  async *#send(request: SendMessageRequest): TaskEvents<ClientError | undefined> {
    if (this.#streams) {
      const { failure } = yield* this.#read(this.#requests.sendStreaming(request), "send");
      // A stream may consist of a single Task that is waiting for input.
      if (this.task && !failure && !this.#implied && !this.#done) {
        this.#done = this.#stopsAt(this.task.status.state);
        if (this.#done && mayAskInHistory(this.task))
          yield await this.#finishWith(this.task, request.configuration?.historyLength);
      }
      if (this.task) return failure;
      if (failure && !isStreamRefusal(failure)) throw failure;
      this.#done = this.#pollsOnly = true;
      if (!failure) return undefined;
    }
    const answer = await this.#requests.send(request);
    const { task } = answer;
    this.#done = !task || this.#stopsAt(task.status.state);
    if (!task || !this.#done) yield this.#assembler.add(answer);
    else yield await this.#finishWith(task, request.configuration?.historyLength);
    return undefined;
  }

  /** Subscribes to the task again, or else polls it once. Returns the error if the agent was unreachable. */
  async *#reconnect(id: string): TaskEvents<ClientError | undefined> {
    const resumes = this.#connection.repeatsSafely;
    const lastEventId = resumes ? this.lastEventId : undefined;
    if (this.#subscribes && !this.#implied) {
      if (!resumes) this.#assembler.noteGap();
      const open = this.#requests.subscribe(id, lastEventId);
      const { opening, failure } = yield* this.#read(open, lastEventId === undefined ? "subscription" : "resumption");
      if (this.#done) return undefined;
      // If the agent stores its events, retry the subscription later: a poll would skip the events in between.
      if (resumes && failure?.transient) return failure;
      if (failure?.transient && retryAfter(failure.headers) > 0) return failure;
      const reopens = !failure || failure.code === "UNAUTHENTICATED";
      if (resumes && reopens && opening?.task && !isTerminal(opening.task.status.state)) return undefined;
    }
    // A failed subscription proves nothing: some agents refuse one to a task that is paused or has just ended.
    return yield* this.#poll(id);
  }

  async *#poll(id: string): TaskEvents<ClientError | undefined> {
    const implied = this.#implied;
    const { historyLength } = this.#plan;
    let task: Task | undefined;
    try {
      task = await this.#requests.poll(id, historyLength);
    } catch (error) {
      if (error instanceof ClientError && error.transient) return error;
      if (!(implied && error instanceof ClientError && error.fromAgent)) throw error;
    }
    const verdict = implied?.check(task);
    if (implied && verdict === "confirmed")
      yield this.#finish({ task: { id, ...this.task, status: implied.status } }, task);
    if (!task || verdict === "confirmed" || verdict === "undecided") return undefined;

    this.#implied = this.lastEventId = undefined;
    if (implied?.status.state === task.status.state) task.status.message ??= implied.status.message;
    if (!this.#connection.repeatsSafely) this.#assembler.noteGap();
    const previous = this.#polled;
    this.#polled = JSON.stringify(task);
    if (this.#stopsAt(task.status.state)) yield await this.#finishWith(task, historyLength);
    else if (this.#polled !== previous) yield this.#assembler.add({ task });
    return undefined;
  }

  async *#read(open: OpenStream, kind: StreamKind): TaskEvents<StreamEnd> {
    const { maxStreamBytes } = this.#plan.options;
    const resumes = this.#connection.repeatsSafely;
    let opening: StreamResponse | undefined;
    let last: OrderedEvent | undefined;
    let updated = false;
    try {
      for await (const event of resumes ? open() : withLateEvents(open)) {
        const { id, response, bytes, retry } = event;
        const opens = !opening && response.task !== undefined;
        opening ??= response;
        // Without an opening Task, there is no way to know which events this subscription has missed.
        if (kind === "subscription" && !opening.task) {
          this.#pollsOnly = true;
          return { opening };
        }
        this.#schedule.noteEvent(retry);
        this.#bytes += bytes;
        if (this.#bytes > maxStreamBytes) throw tooLarge("maxStreamBytes", maxStreamBytes);
        // The Task that opens a resumed stream is a placeholder, whose state may be ahead of the events after it.
        const placeholder = opens && kind === "resumption" && id === undefined;
        const numbered = id !== undefined && resumes;
        if (placeholder ? this.task : numbered && !opens && id <= (this.lastEventId ?? 0)) continue;
        const status = placeholder ? undefined : (response.task ?? response.statusUpdate)?.status;
        if (opens && status?.state === "TASK_STATE_SUBMITTED") this.#replayed = this.#mayReplay(kind);
        // After an answer is sent, the opening Task may still show the question, so only a terminal state counts.
        if (status && (opens && kind === "send" ? isTerminal(status.state) : await this.#endsWith(status)))
          last = event;
        if (numbered) this.lastEventId = id;
        if (!opens) this.#schedule.noteProgress();
        updated ||= !opens;
        if (!last) yield this.#assembler.add(response);
        // A Legate agent sends a Message in one event. Other agents may send it in chunks.
        if (last || (resumes && !this.task)) break;
      }
    } catch (error) {
      if (!(error instanceof ClientError)) throw error;
      const invalid = error.code === "INVALID_ANSWER" && (this.task !== undefined || kind !== "send");
      if (!error.fromAgent && !error.transient && !invalid) throw error;
      this.#pollsOnly ||= invalid;
      // A subscription that fails before any update may just have come after the task ended.
      if (!resumes && (kind === "send" || updated)) this.#assembler.noteError(error);
      if (this.task && kind === "send" && !resumes) this.#implied = ImpliedStatus.fromError(this.task, error);
      return { opening, failure: error };
    }
    if (last) yield* this.#yieldLast(last, kind, opening);
    else if (this.task) this.#implied = ImpliedStatus.fromMessage(this.task, this.#assembler.lastMessage);
    return { opening };
  }

  /** Yields a stream's final event if the result is known to be complete. Otherwise switches to polling. */
  async *#yieldLast({ response, needsCheck }: OrderedEvent, kind: StreamKind, opening?: StreamResponse): TaskEvents {
    const { task, statusUpdate } = response;
    // Earlier events may be missing if no Task opened the stream, or if they raced with the subscription.
    const joinedLate = kind === "send" ? this.#continuesTask && !opening?.task : response !== opening;
    const verify =
      !this.#connection.repeatsSafely && (joinedLate || needsCheck || this.#assembler.needsStoredTask(response));
    const status = (task ?? statusUpdate)?.status as TaskStatus;
    const stored = verify ? await this.#requests.getStored(task?.id ?? statusUpdate?.taskId ?? "", status) : undefined;
    if (verify && kind !== "send" && this.#assembler.missedStart && !hasArtifacts(stored)) this.#pollsOnly = true;
    else yield this.#finish(response, stored);
  }

  #finish(last: StreamResponse, stored?: Task): StreamResponse {
    this.#done = true;
    return this.#assembler.finish(last, stored);
  }

  /** Finishes with a Task snapshot. Fetches the full history if the result or question may have been cut from it. */
  async #finishWith(task: Task, historyLength: number | undefined): Promise<StreamResponse> {
    const cut = historyLength !== undefined && needsHistory(task);
    return this.#finish({ task }, cut ? await this.#requests.getStored(task.id, task.status) : undefined);
  }

  #mayReplay(kind: StreamKind): boolean {
    return (kind !== "send" || this.#continuesTask) && this.#connection.repeatsSafely;
  }

  /** Whether a status ends the stream. A replayed question or sign-in request may have been resolved long ago. */
  async #endsWith(status: TaskStatus): Promise<boolean> {
    const { state } = status;
    if (!this.#replayed || !isInterrupted(state) || !this.#plan.stopsAt(state)) return this.#stopsAt(state);
    return this.#requests.isCurrent(this.task?.id ?? "", status);
  }

  #stopsAt(state: TaskState): boolean {
    return isTerminal(state) || this.#plan.stopsAt(state);
  }

  get #continuesTask(): boolean {
    const { start } = this.#plan;
    return typeof start !== "string" && start.message.taskId !== undefined;
  }

  get #streams(): boolean {
    return this.#plan.options.pollEvery === undefined && this.#connection.streams;
  }

  get #subscribes(): boolean {
    const { interface: chosen, repeatsSafely } = this.#connection;
    const { hasReliableSubscribe } = VERSIONS[findVersion(chosen.protocolVersion) ?? PROTOCOL_VERSION];
    return this.#streams && !this.#pollsOnly && (repeatsSafely || hasReliableSubscribe);
  }
}
