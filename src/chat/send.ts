/** Sends a user's message as the answer to a question, as a follow-up to a task that has an inbox, or as a new task. */
import type { UIMessage } from "ai";
import type { Client } from "../client/client.js";
import { ClientError } from "../client/errors.js";
import type { CallOptions } from "../client/options.js";
import { LEGATE_EXTENSION } from "../protocol/card.js";
import { isTerminal } from "../protocol/states.js";
import type { Message, Task } from "../protocol/types.js";
import { toParts } from "./message.js";
import { TaskReader } from "./reader.js";
import { isAsking } from "./reply.js";

interface ChatMessage {
  message: UIMessage;
  /** The assistant message before it, and what reads or last read that message's task. */
  previous: UIMessage | undefined;
  reader: TaskReader | undefined;
  contextId: string;
  skill: string | undefined;
}

export async function sendToAgent(
  client: Client,
  { message, previous, reader, contextId, skill }: ChatMessage,
  options: CallOptions,
): Promise<{ task?: Task | undefined; message?: Message | undefined }> {
  const { taskId, question } = Object(previous?.metadata);
  const withInbox = skillsWithInbox(client);
  let task: Task | undefined;
  if (question !== undefined) task = await client.get(taskId, options);
  else if (withInbox.length > 0) task = await findLatestTask(client, contextId, options);
  if (task?.history?.some(({ messageId }) => messageId === message.id)) return { task };

  const parts = toParts(message);
  const send = { ...options, contextId, messageId: message.id, returnImmediately: true };
  if (task && isAsking(task, question)) return client.answer(task, parts, send);

  const running = Object(task?.metadata?.legate).skill;
  if (task && !isTerminal(task.status.state) && withInbox.includes(running) && (skill ?? running) === running) {
    const current = reader?.task.id === task.id ? reader : new TaskReader(client, task, options);
    try {
      return await current.followUp((metadata) => client.send(parts, { ...send, taskId: current.task.id, metadata }));
    } catch (error) {
      // A task that has ended meanwhile, or is paused, refuses the message.
      if (!(error instanceof ClientError && error.code === "UNSUPPORTED_OPERATION")) throw error;
    }
  }
  return client.send(parts, { ...send, skill });
}

export async function findLatestTask(
  client: Client,
  contextId: string,
  options?: CallOptions,
): Promise<Task | undefined> {
  return (await client.call("ListTasks", { contextId, pageSize: 1 }, options)).tasks[0];
}

function skillsWithInbox({ card }: Client): string[] {
  const skills = Object(card.capabilities.extensions?.find(({ uri }) => uri === LEGATE_EXTENSION)?.params?.skills);
  return Object.keys(skills).filter((id) => skills[id]?.inbox === true);
}
