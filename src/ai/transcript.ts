/**
 * The model's memory of a conversation. Each turn remembers the messages that its loop added, and later turns read them
 * from `history()`. A turn that remembered nothing, such as one of another skill, is given as plain text.
 */
import type { ModelMessage, UserContent } from "ai";
import type { BaseTask, HistoryOptions } from "../agent/task.js";
import type { Json, Message, Part } from "../protocol/types.js";
import { isObject } from "../protocol/values.js";
import type { Loop } from "./loop.js";
import type { AnyMessage, Prompt } from "./sdk.js";
import { afterSeparator } from "./separator.js";

type AnyPart = Exclude<AnyMessage["content"], string>[number];

/** A prompt ends with the user's message, unless it carries on from the model's previous response. */
export const continuesLoop = (prompt: Prompt): boolean => ["tool", "assistant"].includes(prompt.at(-1)?.role ?? "");

/** Remembers the last response in `messages`, together with the results of its tool calls. */
export function rememberStep(loop: Loop, messages: readonly AnyMessage[]): void {
  const start = messages.findLastIndex(({ role }) => role === "assistant");
  if (start >= 0) rememberMessages(loop, withoutOpenCalls(messages.slice(start).map(afterSeparator)).map(withoutFiles));
}

export function rememberMessages(loop: Loop, messages: readonly object[]): void {
  if (!loop.converses) return;
  // A tool's result may hold a Date, which the provider also got as JSON.
  const modelMessages = JSON.parse(JSON.stringify(messages));
  loop.task.remember(loop.name("messages", loop.next("messages")), { modelMessages });
}

/** A loop can end on a call that nothing executes. The SDK would refuse every later prompt that held it. */
function withoutOpenCalls(messages: readonly AnyMessage[]): { content: string | AnyPart[] }[] {
  const parts = messages.flatMap(({ content }): AnyPart[] => (typeof content === "string" ? [] : content));
  const answered = new Set(parts.flatMap((part) => (part.type === "tool-result" ? part.toolCallId : [])));
  const isOpen = (part: AnyPart) =>
    part.type === "tool-call" && !part.providerExecuted && !answered.has(part.toolCallId);
  return messages.flatMap((message) => {
    if (typeof message.content === "string") return message;
    const content = message.content.filter((part) => !isOpen(part));
    return content.length > 0 ? { ...message, content } : [];
  });
}

/** Files are large, and the SDK's two versions write them differently. */
function withoutFiles(message: { content: string | AnyPart[] }): object {
  if (typeof message.content === "string") return message;
  const content = message.content.flatMap((part): object[] => {
    if (part.type.endsWith("file")) return [];
    if (part.type !== "tool-result" || part.output.type !== "content") return [part];
    return [{ ...part, output: { ...part.output, value: part.output.value.filter(({ type }) => type === "text") } }];
  });
  return { ...message, content };
}

/** `ai.messages`. */
export async function readConversation(task: BaseTask, options?: HistoryOptions): Promise<ModelMessage[]> {
  const turns = new Map<string, Message[]>();
  for (const message of await task.conversation.history(options)) {
    const turn = message.taskId ?? message.messageId;
    if (!turns.get(turn)?.push(message)) turns.set(turn, [message]);
  }
  return [...[...turns.values()].flatMap(toModelMessages), { role: "user", content: await contentWithFiles(task) }];
}

function toModelMessages(turn: Message[]): ModelMessage[] {
  const lastRemembered = turn.findLastIndex((message) => rememberedIn(message));
  const messages = turn.flatMap((message, index): ModelMessage[] => {
    if (legateMetadata(message).remembered !== undefined) return rememberedIn(message) ?? [];
    const role = message.role === "ROLE_USER" ? "user" : "assistant";
    // The remembered messages already hold the model's words, and the owner's answers and follow-ups up to the last one.
    if (lastRemembered >= 0 && index > 0 && (index < lastRemembered || role === "assistant")) return [];
    const content = textOf(message);
    return content === "" ? [] : [{ role, content }];
  });
  return [...messages, ...describeEnding(turn.at(-1))];
}

function rememberedIn(message: Message): ModelMessage[] | undefined {
  const data = message.parts[0]?.data;
  if (legateMetadata(message).remembered === undefined || !isObject(data)) return undefined;
  return data.modelMessages as ModelMessage[] | undefined;
}

/** A turn that did not complete may have acted after the last message that it remembered. */
function describeEnding(last: Message | undefined): ModelMessage[] {
  const { outcome, effects } = legateMetadata(last);
  if (outcome === undefined || outcome === "completed") return [];
  const actions = Array.isArray(effects)
    ? ` Its actions: ${JSON.stringify(effects, ["name", "status", "compensation"])}`
    : "";
  return [{ role: "assistant", content: `[This turn did not complete. Its outcome: ${outcome}.${actions}]` }];
}

function legateMetadata(message: Message | undefined): Record<string, Json | undefined> {
  const legate = message?.metadata?.legate;
  return isObject(legate) ? legate : {};
}

async function contentWithFiles({ message, files }: BaseTask): Promise<UserContent> {
  const text = textOf(message);
  if (files.length === 0) return text;
  const attached = files.map(async (file) => ({
    type: "file" as const,
    data: await file.bytes(),
    mediaType: file.mediaType ?? "application/octet-stream",
    filename: file.filename,
  }));
  return [{ type: "text", text }, ...(await Promise.all(attached))];
}

/** A message as text: data as JSON, and a file by its name. */
export const textOf = ({ parts }: Message): string => parts.map(describePart).join("\n");

function describePart({ text, data, filename, mediaType }: Part): string {
  return text ?? (data === undefined ? `[File: ${filename ?? mediaType ?? "unnamed"}]` : JSON.stringify(data));
}
