/**
 * Follows a task to its end across broken streams: by resuming, by subscribing again, or by polling. The client,
 * delegation and the gateway all read other agents through this.
 *
 * A Legate numbers and keeps its events, so its streams are resumed and believed. Any other agent's answer is checked
 * against its stored task wherever its events leave a doubt: see Assembly.
 */
import { isInterrupted, isTerminal } from "../protocol/states.js";
import type { SendMessageRequest, StreamResponse, Task, TaskState, TaskStatus } from "../protocol/types.js";
import { findVersion, PROTOCOL_VERSION, VERSIONS } from "../protocol/versions.js";
import { Assembly } from "./assembly.js";
import type { Connection } from "./connection.js";
import { hasArtifacts, mayAskInHistory, needsHistory } from "./content.js";
import { amended, ClientError, tooLarge } from "./errors.js";
import { retryAfter } from "./http-times.js";
import { type OpenStream, type OrderedEvent, withLateEvents } from "./late-events.js";
import type { CallOptions } from "./options.js";
import { Pacing, type PacingOptions } from "./pacing.js";
import { type Result, resultOf } from "./result.js";
import { ImpliedStatus, isStreamRefusal } from "./stream-ending.js";
import { TaskRequests } from "./task-requests.js";
import { type Bounds, sleep } from "./time.js";

export interface FollowOptions extends CallOptions, PacingOptions {}

export interface Plan {
  /** A message to send, or the id of a task. */
  start: SendMessageRequest | string;
  /** Whether a state that is not terminal ends the stream. */
  stopsAt(state: TaskState): boolean;
  options: FollowOptions & Bounds;
  maxStreamBytes: number;
  /** Whether an earlier reader of this task was sent artifacts. */
  hadArtifacts?: boolean | undefined;
  /** How much history a poll asks for. The rest is fetched only where the answer may be in it. */
  historyLength?: number;
}

type Events<Return = void> = AsyncGenerator<StreamResponse, Return>;
type StreamKind = "send" | "subscription" | "resumption";

/** The first event of a stream, and the failure that ended it if there is a way past that. */
interface StreamEnd {
  opening: StreamResponse | undefined;
  failure?: ClientError;
}

/** A task's events, for one `for await`. Nothing is sent until it is read, and leaving early does not cancel the task. */
export class TaskStream implements AsyncIterable<StreamResponse> {
  /** The number of the last event that was read. `watch` can resume from it, also in another process. */
  lastEventId: number | undefined;

  readonly #connection: Connection;
  readonly #plan: Plan;
  readonly #events: Events;
  readonly #assembly: Assembly;
  readonly #requests: TaskRequests;
  readonly #pacing: Pacing;
  #failure: unknown;
  #done = false;
  #bytes = 0;
  /** Whether the agent's streams have turned out not to be usable. */
  #pollsOnly = false;
  /** The task at the last poll, as JSON. */
  #polled = "";
  #implied: ImpliedStatus | undefined;
  /** Whether the agent began from the task's first event, as a Legate does with a task too large for one. */
  #replayed = false;

  /** @internal */
  constructor(connection: Connection, plan: Plan) {
    this.#connection = connection;
    this.#plan = plan;
    this.#assembly = new Assembly(plan);
    this.#requests = new TaskRequests(connection, plan.options);
    this.#pacing = new Pacing(plan.options);
    this.lastEventId = typeof plan.start === "string" ? plan.options.lastEventId : undefined;
    this.#events = this.#follow();
  }

  /** The task as of the last event that was read. */
  get task(): Task | undefined {
    return this.#assembly.task;
  }

  [Symbol.asyncIterator](): Events {
    return this.#events;
  }

  /** Reads what is left of the stream, and returns the task as it then stands, or the agent's Messages as one. */
  async result(): Promise<Result> {
    for await (const _ of this.#events);
    if (this.#failure) throw this.#failure;
    const { task } = this;
    return resultOf({ task, message: task ? undefined : this.#assembly.lastMessage });
  }

  async *#follow(): Events {
    const { start, options } = this.#plan;
    try {
      let failure = typeof start === "string" ? undefined : yield* this.#send(start);
      const id = typeof start === "string" ? start : (this.task?.id ?? "");
      for (let first = typeof start === "string"; !this.#done; first = false) {
        if (!first) await sleep(this.#pause(failure), options);
        failure = yield* this.#catchUp(id);
        this.#pacing.noteAttempt(failure);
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
    const polling = !this.#subscribes && this.#polled !== "";
    return this.#pacing.nextPause(failure, { polling, confirming: this.#implied !== undefined });
  }

  async *#send(request: SendMessageRequest): Events<ClientError | undefined> {
    if (this.#streams) {
      const { failure } = yield* this.#read(this.#requests.sendStreaming(request), "send");
      // A stream may hold nothing but a Task that waits.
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
    if (!task || !this.#done) yield this.#assembly.add(answer);
    else yield await this.#finishWith(task, request.configuration?.historyLength);
    return undefined;
  }

  /** One round of learning what happened. Returns the failure, if the agent was out of reach. */
  async *#catchUp(id: string): Events<ClientError | undefined> {
    const resumes = this.#connection.repeatsSafely;
    const lastEventId = resumes ? this.lastEventId : undefined;
    if (this.#subscribes && !this.#implied) {
      if (!resumes) this.#assembly.noteGap();
      const open = this.#requests.subscribe(id, lastEventId);
      const { opening, failure } = yield* this.#read(open, lastEventId === undefined ? "subscription" : "resumption");
      if (this.#done) return undefined;
      // Where events are kept, waiting for them loses none, as a snapshot would.
      if (resumes && failure?.transient) return failure;
      if (failure?.transient && retryAfter(failure.headers) > 0) return failure;
      const reopens = !failure || failure.code === "UNAUTHENTICATED";
      if (resumes && reopens && opening?.task && !isTerminal(opening.task.status.state)) return undefined;
    }
    // A failed subscription proves nothing: some agents refuse one to a task that is paused or has just ended.
    return yield* this.#poll(id);
  }

  async *#poll(id: string): Events<ClientError | undefined> {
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
    if (implied && verdict === "holds")
      yield this.#finish({ task: { id, ...this.task, status: implied.status } }, task);
    if (!task || verdict === "holds" || verdict === "undecided") return undefined;

    this.#implied = this.lastEventId = undefined;
    if (implied?.status.state === task.status.state) task.status.message ??= implied.status.message;
    if (!this.#connection.repeatsSafely) this.#assembly.noteGap();
    const previous = this.#polled;
    this.#polled = JSON.stringify(task);
    if (this.#stopsAt(task.status.state)) yield await this.#finishWith(task, historyLength);
    else if (this.#polled !== previous) yield this.#assembly.add({ task });
    return undefined;
  }

  /** Reads one stream. */
  async *#read(open: OpenStream, kind: StreamKind): Events<StreamEnd> {
    const { maxStreamBytes } = this.#plan;
    const resumes = this.#connection.repeatsSafely;
    let opening: StreamResponse | undefined;
    let last: OrderedEvent | undefined;
    let updated = false;
    try {
      for await (const event of resumes ? open() : withLateEvents(open)) {
        const { id, response, bytes, retry } = event;
        const opens = !opening && response.task !== undefined;
        opening ??= response;
        // Without the Task first, nothing says where among the task's events this stream begins.
        if (kind === "subscription" && !opening.task) {
          this.#pollsOnly = true;
          return { opening };
        }
        this.#pacing.noteEvent(retry);
        this.#bytes += bytes;
        if (this.#bytes > maxStreamBytes) throw tooLarge("maxStreamBytes", maxStreamBytes);
        // The Task that opens a resumed stream is bare, and may be ahead of the events that follow it.
        const bare = opens && kind === "resumption" && id === undefined;
        const numbered = id !== undefined && resumes;
        if (bare ? this.task : numbered && !opens && id <= (this.lastEventId ?? 0)) continue;
        const status = bare ? undefined : (response.task ?? response.statusUpdate)?.status;
        if (opens && status?.state === "TASK_STATE_SUBMITTED") this.#replayed = this.#mayReplay(kind);
        // The Task that opens the stream of an answer may still show the question.
        if (status && (opens && kind === "send" ? isTerminal(status.state) : await this.#endsWith(status)))
          last = event;
        if (numbered) this.lastEventId = id;
        if (!opens) this.#pacing.noteProgress();
        updated ||= !opens;
        if (!last) yield this.#assembly.add(response);
        // A Legate's Message is whole. Other agents may send one in pieces.
        if (last || (resumes && !this.task)) break;
      }
    } catch (error) {
      if (!(error instanceof ClientError)) throw error;
      const invalid = error.code === "INVALID_ANSWER" && (this.task !== undefined || kind !== "send");
      if (!error.fromAgent && !error.transient && !invalid) throw error;
      this.#pollsOnly ||= invalid;
      // A subscription that fails before any update may only have come too late.
      if (!resumes && (kind === "send" || updated)) this.#assembly.noteError(error);
      if (this.task && kind === "send" && !resumes) this.#implied = ImpliedStatus.fromError(this.task, error);
      return { opening, failure: error };
    }
    if (last) yield* this.#conclude(last, kind, opening);
    else if (this.task) this.#implied = ImpliedStatus.fromMessage(this.task, this.#assembly.lastMessage);
    return { opening };
  }

  /** Passes on the event that ends a stream, once the answer is known to be whole. Otherwise the task is polled next. */
  async *#conclude({ response, needsCheck }: OrderedEvent, kind: StreamKind, opening?: StreamResponse): Events {
    const { task, statusUpdate } = response;
    // Only a Task says what came before a stream, and an agent can miss events while it subscribes a reader.
    const joinedLate = kind === "send" ? this.#continuesTask && !opening?.task : response !== opening;
    const doubtful =
      !this.#connection.repeatsSafely && (joinedLate || needsCheck || this.#assembly.needsCheck(response));
    const status = (task ?? statusUpdate)?.status as TaskStatus;
    const stored = doubtful ? await this.#requests.stored(task?.id ?? statusUpdate?.taskId ?? "", status) : undefined;
    if (doubtful && kind !== "send" && this.#assembly.missedStart && !hasArtifacts(stored)) this.#pollsOnly = true;
    else yield this.#finish(response, stored);
  }

  #finish(last: StreamResponse, stored?: Task): StreamResponse {
    this.#done = true;
    return this.#assembly.finish(last, stored);
  }

  /** Ends with a whole Task. Its answer or question may be in the part of the history that was left out. */
  async #finishWith(task: Task, historyLength: number | undefined): Promise<StreamResponse> {
    const cut = historyLength !== undefined && needsHistory(task);
    return this.#finish({ task }, cut ? await this.#requests.stored(task.id, task.status) : undefined);
  }

  #mayReplay(kind: StreamKind): boolean {
    return (kind !== "send" || this.#continuesTask) && this.#connection.repeatsSafely;
  }

  /** Among replayed events, a question or a need for authorization may have been met long ago. */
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
    const { interface: spoken, repeatsSafely } = this.#connection;
    const { hasReliableSubscribe } = VERSIONS[findVersion(spoken.protocolVersion) ?? PROTOCOL_VERSION];
    return this.#streams && !this.#pollsOnly && (repeatsSafely || hasReliableSubscribe);
  }
}
