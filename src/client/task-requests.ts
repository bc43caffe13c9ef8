/** The requests that a TaskStream makes, each with the subset of the call's options that applies to it. */
import type { SendMessageRequest, SendMessageResponse, Task, TaskStatus } from "../protocol/types.js";
import type { Connection } from "./connection.js";
import { ClientError } from "./errors.js";
import type { OpenStream } from "./late-events.js";
import type { CallOptions } from "./options.js";

export class TaskRequests {
  readonly #connection: Connection;
  readonly #sendOptions: CallOptions;

  constructor(connection: Connection, options: CallOptions) {
    this.#connection = connection;
    this.#sendOptions = options.lastEventId === undefined ? options : { ...options, lastEventId: undefined };
  }

  get #readOptions(): CallOptions {
    return { ...this.#sendOptions, idempotencyKey: undefined };
  }

  send(request: SendMessageRequest): Promise<SendMessageResponse> {
    return this.#connection.call("SendMessage", request, this.#sendOptions);
  }

  sendStreaming(request: SendMessageRequest): OpenStream {
    return (onOpen) => this.#connection.open("SendStreamingMessage", request, this.#sendOptions, onOpen);
  }

  /** Not retried, and neither is `poll`: the TaskStream schedules the next attempt. */
  subscribe(id: string, lastEventId: number | undefined): OpenStream {
    const options = { ...this.#readOptions, retries: 0, lastEventId };
    return (onOpen) => this.#connection.open("SubscribeToTask", { id }, options, onOpen);
  }

  poll(id: string, historyLength: number | undefined): Promise<Task> {
    return this.#connection.call("GetTask", { id, historyLength }, { ...this.#readOptions, retries: 0 });
  }

  /** Fetches the agent's stored copy of the task. Returns undefined if that fails, or if its state is different. */
  async getStored(id: string, { state }: TaskStatus): Promise<Task | undefined> {
    try {
      const task = await this.#connection.call("GetTask", { id }, this.#readOptions);
      return task.status.state === state ? task : undefined;
    } catch (error) {
      if (error instanceof ClientError && error.code !== "ABORTED" && error.code !== "TIMED_OUT") return undefined;
      throw error;
    }
  }

  /** Whether the task still has this status. A task that is too large to fetch is assumed to have it. */
  async isCurrent(id: string, { state, message }: TaskStatus): Promise<boolean> {
    try {
      const { status } = await this.#connection.call("GetTask", { id, historyLength: 0 }, this.#readOptions);
      return status.state === state && status.message?.messageId === message?.messageId;
    } catch (error) {
      if (error instanceof ClientError && error.code === "TOO_LARGE") return true;
      throw error;
    }
  }
}
