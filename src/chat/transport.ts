import type { UIMessage, UIMessageChunk } from "ai";
import { type Client, connect } from "../client/client.js";
import { unsent } from "../client/errors.js";
import type { CallOptions, ConnectOptions } from "../client/options.js";
import { isTerminal } from "../protocol/states.js";
import type { Message, Task } from "../protocol/types.js";
import { TaskReader } from "./reader.js";
import { type Chunks, directReply, taskReply } from "./reply.js";
import { findLatestTask, sendToAgent } from "./send.js";

/** The options of `connect`, and the skill that the chat's messages go to. */
export interface ChatOptions extends ConnectOptions {
  skill?: string;
}

interface ChatRequest {
  chatId: string;
  headers?: Record<string, string> | Headers | undefined;
  abortSignal?: AbortSignal | undefined;
}

/** A `ChatTransport` of the AI SDK. A chat's `id` is its conversation's `contextId`. */
export interface AgentChatTransport {
  /** Tells the AI SDK that a resumed message starts from its beginning. */
  readonly resumeStreamIsReplay: true;
  /** Sends the last message only, since the agent keeps the conversation. Sending it again starts no second task. */
  sendMessages(request: ChatRequest & { messages: UIMessage[] }): Promise<ReadableStream<UIMessageChunk>>;
  /** Streams the reply of the chat's latest task, even if that has ended meanwhile. */
  reconnectToStream(request: ChatRequest): Promise<ReadableStream<UIMessageChunk> | null>;
  /** Cancels the chat's latest task, unless it has ended. The AI SDK's `stop` only stops reading. */
  cancel(chatId: string): Promise<void>;
}

/** Returns a transport for `useChat`. In a page, `agent` may be a relative URL. It connects on first use. */
export function chatTransport(agent: string | URL, { skill, ...settings }: ChatOptions = {}): AgentChatTransport {
  let connecting: Promise<Client> | undefined;
  function connected(): Promise<Client> {
    const url = URL.parse(String(agent), Object(globalThis).location?.href) ?? agent;
    connecting ??= connect(url, settings).catch((error: unknown) => {
      connecting = undefined;
      throw error;
    });
    return connecting;
  }

  /** A chat's messages are sent one at a time, so that each finds the task of the one before. */
  const lastSends = new Map<string, Promise<unknown>>();
  const readers = new Map<string, TaskReader>();
  function read(client: Client, chatId: string, task: Task, options: CallOptions): ReadableStream<UIMessageChunk> {
    const reader = new TaskReader(client, task, options);
    readers.set(chatId, reader);
    return toStream(taskReply(client, reader, options));
  }

  return {
    resumeStreamIsReplay: true,

    async sendMessages(request) {
      const { chatId: contextId, messages } = request;
      const last = messages.at(-1);
      if (last?.role !== "user") {
        const advice = "The agent runs its own tools, and approvals are decided in its console or API";
        throw unsent("INVALID_PARAMS", `Only a user's message can be sent. ${advice}`);
      }
      const previous = messages.findLast(({ role }) => role === "assistant");
      const options = callOptions(request);
      const send = async () => {
        const client = await connected();
        const reader = readers.get(contextId);
        const { task, message } = await sendToAgent(
          client,
          { message: last, previous, reader, contextId, skill },
          options,
        );
        return task ? read(client, contextId, task, options) : toStream(directReply(message as Message));
      };
      const sent = Promise.resolve(lastSends.get(contextId)).then(send, send);
      lastSends.set(contextId, sent);
      return sent;
    },

    async reconnectToStream(request) {
      const client = await connected();
      const options = callOptions(request);
      const task = await findLatestTask(client, request.chatId, options);
      return task ? read(client, request.chatId, task, options) : null;
    },

    async cancel(chatId) {
      const client = await connected();
      const task = await findLatestTask(client, chatId);
      if (task && !isTerminal(task.status.state)) await client.cancel(task.id);
    },
  };
}

const callOptions = ({ headers, abortSignal }: ChatRequest): CallOptions => ({
  headers: Object.fromEntries(new Headers(headers)),
  signal: abortSignal,
});

/** Browsers do not all have `ReadableStream.from`. */
function toStream(chunks: Chunks): ReadableStream<UIMessageChunk> {
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void chunks.return(undefined),
  });
}
