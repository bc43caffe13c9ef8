import type { AgentCard } from "../protocol/card.js";
import { questionIn } from "../protocol/questions.js";
import { isInterrupted, isTerminal } from "../protocol/states.js";
import type { ListTasksRequest, SendMessageRequest, Task, TaskPushNotificationConfig } from "../protocol/types.js";
import { Connection, type Settings } from "./connection.js";
import { needsHistory } from "./content.js";
import { amended, ClientError, uncertain, unsent } from "./errors.js";
import { Link } from "./link.js";
import { type Input, type MessageOptions, sendRequest } from "./message.js";
import { secureUrl } from "./network.js";
import { CALL_TIMEOUT, type CallOptions, type ConnectOptions, deadlineOf, TASK_TIMEOUT } from "./options.js";
import { type Result, resultOf } from "./result.js";
import { type FollowOptions, type Plan, TaskStream } from "./task-stream.js";
import { within } from "./time.js";

export type StreamOptions = MessageOptions & FollowOptions;

export interface SendOptions extends StreamOptions {
  /** Called for each question that the task asks. Return the answer, or `undefined` to leave the task waiting. */
  onQuestion?(question: Result): Input | undefined | Promise<Input | undefined>;
}

/** Connects to an agent by its URL, or by `options.card` alone. Validates the card and chooses an interface. */
export async function connect(agent: string | URL | ConnectOptions, options: ConnectOptions = {}): Promise<Client> {
  const named = typeof agent === "string" || agent instanceof URL;
  const given = named ? options : { ...agent, ...options };
  const settings = { ...given, maxBytes: given.maxBytes ?? 2 ** 24, maxStreamBytes: given.maxStreamBytes ?? 2 ** 28 };
  const link = new Link(named ? secureUrl(agent, settings) : undefined, settings);
  try {
    await link.current({ deadline: deadlineOf(settings, CALL_TIMEOUT), signal: settings.signal });
  } catch (error) {
    await link.close();
    throw error;
  }
  return new Client(link, settings);
}

/** A client for one agent. It is safe to use for many concurrent calls. */
export class Client extends Connection {
  readonly #settings: Settings;

  /** @internal */
  constructor(link: Link, settings: Settings) {
    super(link, settings);
    this.#settings = settings;
  }

  /** Sends a message, and waits until its task has ended or needs an answer or authorization. */
  async send(input: Input, options: SendOptions = {}): Promise<Result> {
    const { onQuestion, returnImmediately } = options;
    const request = this.#request(input, options);
    const bounded = this.#bounded(options, returnImmediately ? CALL_TIMEOUT : TASK_TIMEOUT);
    let result = resultOf(await this.call("SendMessage", request, bounded));
    const { task } = result;
    if (!task || returnImmediately) return result;
    try {
      // The answer or question may be in the part of the history that was left out.
      if (options.historyLength !== undefined && needsHistory(task))
        result = { ...resultOf({ task: await this.get(task.id, { ...bounded, historyLength: undefined }) }), task };
      if (!isTerminal(result.state) && !isInterrupted(result.state)) result = await this.wait(task.id, bounded);
      if (!onQuestion || result.state !== "TASK_STATE_INPUT_REQUIRED") return result;
      const answer = await within(bounded, Promise.resolve(onQuestion(result)));
      // These options apply only to the first message.
      const next = { ...bounded, messageId: undefined, idempotencyKey: undefined, webhook: undefined };
      return answer === undefined ? result : await this.answer(result, answer, next);
    } catch (error) {
      throw error instanceof ClientError ? amended(error, { delivery: "unknown", taskId: task.id }) : error;
    }
  }

  /** Answers the question of a waiting task, and waits as `send` does. */
  async answer(waiting: Result | Task, input: Input, options: SendOptions = {}): Promise<Result> {
    const task = "id" in waiting ? waiting : waiting.task;
    if (!task) throw unsent("INVALID_OPTION", "This result is a direct message, and has no task to answer");
    const { id: taskId, contextId, status } = task;
    return this.send(input, { ...options, taskId, contextId, question: questionIn(status) });
  }

  /**
   * Sends a Legate task the credential that it is waiting for, or the code shown after its sign-in. The task then
   * continues: follow it with `wait` or `watch`.
   */
  async supply(
    waiting: Result | Task,
    body: { credential: string } | { code: string },
    options?: CallOptions,
  ): Promise<void> {
    const task = "id" in waiting ? waiting : waiting.task;
    const { url } = Object(Object(task?.metadata?.legate).credential);
    if (typeof url !== "string") throw unsent("INVALID_OPTION", "The task is not waiting for a credential");
    await this.post(url, body, options);
  }

  /** Sends a message and streams the task's events, until the task ends or asks a question. */
  stream(input: Input, options: StreamOptions = {}): TaskStream {
    const request = this.#request(input, options);
    return this.#follow(request, (state) => state === "TASK_STATE_INPUT_REQUIRED", options);
  }

  /** Streams an existing task until it has ended. */
  watch(taskId: string, options: FollowOptions = {}): TaskStream {
    return this.#follow(taskId, isTerminal, options);
  }

  /** Waits until an existing task has ended or needs an answer or authorization. */
  wait(taskId: string, options: FollowOptions = {}): Promise<Result> {
    return this.#follow(taskId, isInterrupted, { ...options, lastEventId: undefined }).result();
  }

  get(taskId: string, options: CallOptions & { historyLength?: number } = {}): Promise<Task> {
    return this.call("GetTask", { id: taskId, historyLength: options.historyLength }, options);
  }

  cancel(taskId: string, options?: CallOptions): Promise<Task> {
    return this.call("CancelTask", { id: taskId }, options);
  }

  /** Iterates over the caller's tasks, fetching each page when it is needed. */
  list(filter: ListTasksRequest = {}, options?: CallOptions): AsyncGenerator<Task> {
    return paged(filter.pageToken, async (pageToken) => {
      const { tasks, nextPageToken } = await this.call("ListTasks", { ...filter, pageToken }, options);
      return { items: tasks, nextPageToken };
    });
  }

  /** Registers a webhook for a task. It gets an id if it has none, so that a retry cannot register it twice. */
  addWebhook(taskId: string, webhook: TaskPushNotificationConfig, options?: CallOptions) {
    const config = { ...webhook, taskId, id: webhook.id ?? crypto.randomUUID() };
    return this.call("CreateTaskPushNotificationConfig", config, options);
  }

  getWebhook(taskId: string, id: string, options?: CallOptions): Promise<TaskPushNotificationConfig> {
    return this.call("GetTaskPushNotificationConfig", { taskId, id }, options);
  }

  listWebhooks(taskId: string, options?: CallOptions): AsyncGenerator<TaskPushNotificationConfig> {
    return paged(undefined, async (pageToken) => {
      const page = await this.call("ListTaskPushNotificationConfigs", { taskId, pageToken }, options);
      return { items: page.configs ?? [], nextPageToken: page.nextPageToken };
    });
  }

  removeWebhook(taskId: string, id: string, options?: CallOptions): Promise<undefined> {
    return this.call("DeleteTaskPushNotificationConfig", { taskId, id }, options);
  }

  /** Fetches the card for authenticated callers. It is not verified, and never changes where requests go. */
  extendedCard(options?: CallOptions): Promise<AgentCard> {
    return this.call("GetExtendedAgentCard", {}, options);
  }

  #request(input: Input, options: StreamOptions): SendMessageRequest {
    // An agent without webhook support may accept the message and silently ignore the webhook.
    if (options.webhook && !this.card.capabilities.pushNotifications) {
      throw unsent("PUSH_NOTIFICATION_NOT_SUPPORTED", "The agent's card offers no webhooks. Use stream or wait");
    }
    return sendRequest(input, options, options.accept ?? this.#settings.accept);
  }

  /** Turns the timeout into a deadline, so that all the requests of one call share it. */
  #bounded<Options extends CallOptions>(options: Options, timeout: number) {
    return { ...options, deadline: deadlineOf(options, this.#settings.timeout ?? timeout) };
  }

  #follow(start: Plan["start"], stopsAt: Plan["stopsAt"], options: FollowOptions): TaskStream {
    const { maxStreamBytes } = this.#settings;
    return new TaskStream(this, { start, stopsAt, options: this.#bounded(options, TASK_TIMEOUT), maxStreamBytes });
  }
}

/** Empty pages are legal, but an endless series of them would make the iteration hang. */
const MOST_EMPTY_PAGES = 100;

async function* paged<Item>(
  first: string | undefined,
  load: (pageToken: string | undefined) => Promise<{ items: Item[]; nextPageToken: string | undefined }>,
): AsyncGenerator<Item> {
  const asked = new Set<string | undefined>();
  for (let token = first, empty = 0; ; ) {
    asked.add(token);
    const { items, nextPageToken } = await load(token);
    yield* items;
    if (!nextPageToken) return;
    empty = items.length ? 0 : empty + 1;
    if (asked.has(nextPageToken) || empty >= MOST_EMPTY_PAGES) {
      throw uncertain("INVALID_ANSWER", "The agent keeps returning empty or repeated pages");
    }
    token = nextPageToken;
  }
}
