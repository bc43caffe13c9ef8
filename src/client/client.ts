import type { AgentCard } from "../protocol/card.js";
import { findQuestionId } from "../protocol/questions.js";
import { isInterrupted, isTerminal } from "../protocol/states.js";
import type { ListTasksRequest, SendMessageRequest, Task, TaskPushNotificationConfig } from "../protocol/types.js";
import { type ClientSettings, Connection } from "./connection.js";
import { needsHistory } from "./content.js";
import { ClientError, uncertain, unsent, withDelivery } from "./errors.js";
import { type Input, type MessageOptions, toSendRequest } from "./message.js";
import { secureUrl } from "./network.js";
import { CALL_TIMEOUT, type CallOptions, type ConnectOptions, resolveDeadline, TASK_TIMEOUT } from "./options.js";
import { type Result, resultOf } from "./result.js";
import { RouteResolver } from "./route-resolver.js";
import { type FollowOptions, type StreamPlan, TaskStream } from "./task-stream.js";
import { raceDeadline } from "./time.js";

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
  const resolver = new RouteResolver(named ? secureUrl(agent, settings) : undefined, settings);
  try {
    await resolver.current({ deadline: resolveDeadline(settings, CALL_TIMEOUT), signal: settings.signal });
  } catch (error) {
    await resolver.close();
    throw error;
  }
  return new Client(resolver, settings);
}

/** A client for one agent. It is safe to use for many concurrent calls. */
export class Client extends Connection {
  readonly #settings: ClientSettings;

  /** @internal */
  constructor(resolver: RouteResolver, settings: ClientSettings) {
    super(resolver, settings);
    this.#settings = settings;
  }

  /** Sends a message, and waits until its task has ended or needs an answer or authorization. */
  async send(input: Input, options: SendOptions = {}): Promise<Result> {
    const { onQuestion, returnImmediately } = options;
    const request = this.#request(input, options);
    const bounded = this.#withDeadline(options, returnImmediately ? CALL_TIMEOUT : TASK_TIMEOUT);
    let result = resultOf(await this.call("SendMessage", request, bounded));
    const { task } = result;
    if (!task || returnImmediately) return result;
    try {
      // The answer or question may be in the part of the history that was left out.
      if (options.historyLength !== undefined && needsHistory(task))
        result = { ...resultOf({ task: await this.get(task.id, { ...bounded, historyLength: undefined }) }), task };
      if (!isTerminal(result.state) && !isInterrupted(result.state)) result = await this.wait(task.id, bounded);
      if (!onQuestion || result.state !== "TASK_STATE_INPUT_REQUIRED") return result;
      const answer = await raceDeadline(bounded, Promise.resolve(onQuestion(result)));
      // These options apply only to the first message.
      const next = { ...bounded, messageId: undefined, idempotencyKey: undefined, webhook: undefined };
      return answer === undefined ? result : await this.answer(result, answer, next);
    } catch (error) {
      throw error instanceof ClientError ? withDelivery(error, { delivery: "unknown", taskId: task.id }) : error;
    }
  }

  /** Answers the question of a waiting task, and waits as `send` does. */
  async answer(waiting: Result | Task, input: Input, options: SendOptions = {}): Promise<Result> {
    const task = "id" in waiting ? waiting : waiting.task;
    if (!task) throw unsent("INVALID_OPTION", "This result is a direct message, and has no task to answer");
    const { id: taskId, contextId, status } = task;
    return this.send(input, { ...options, taskId, contextId, question: findQuestionId(status) });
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
    return paginate(filter.pageToken, async (pageToken) => {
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
    return paginate(undefined, async (pageToken) => {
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
    return toSendRequest(input, options, options.accept ?? this.#settings.accept);
  }

  /** Turns the timeout into a deadline, so that all the requests of one call share it. */
  #withDeadline<Options extends CallOptions>(options: Options, timeout: number) {
    return { ...options, deadline: resolveDeadline(options, this.#settings.timeout ?? timeout) };
  }

  #follow(start: StreamPlan["start"], stopsAt: StreamPlan["stopsAt"], options: FollowOptions): TaskStream {
    const { maxStreamBytes = this.#settings.maxStreamBytes } = options;
    const bounded = { ...this.#withDeadline(options, TASK_TIMEOUT), maxStreamBytes };
    return new TaskStream(this, { start, stopsAt, options: bounded });
  }
}

/** Empty pages are legal, but an endless series of them would make the iteration hang. */
const MAX_EMPTY_PAGES = 100;

async function* paginate<Item>(
  first: string | undefined,
  load: (pageToken: string | undefined) => Promise<{ items: Item[]; nextPageToken: string | undefined }>,
): AsyncGenerator<Item> {
  const seenTokens = new Set<string | undefined>();
  for (let token = first, empty = 0; ; ) {
    seenTokens.add(token);
    const { items, nextPageToken } = await load(token);
    yield* items;
    if (!nextPageToken) return;
    empty = items.length ? 0 : empty + 1;
    if (seenTokens.has(nextPageToken) || empty >= MAX_EMPTY_PAGES) {
      throw uncertain("INVALID_ANSWER", "The agent keeps returning empty or repeated pages");
    }
    token = nextPageToken;
  }
}
