/** Finds a task's result or question in its artifacts, status or history, and joins the chunks. */
import { applyToArtifact } from "../protocol/artifacts.js";
import type { Artifact, Message, Part, Task } from "../protocol/types.js";

type HasParts = { parts: readonly Part[] };

export const hasContent = (holder: HasParts | undefined): boolean =>
  holder?.parts.some(({ text }) => text !== "") ?? false;

export const hasArtifacts = (task: Task | undefined): boolean => task?.artifacts?.some(hasContent) ?? false;

export const joinText = (parts: readonly Part[] = []) => parts.map(({ text }) => text ?? "").join("");

/** Google's ADK sends a model's thoughts, and each tool call and its result, as artifacts beside the answer. */
const isReasoningPart = ({ metadata }: Part) => metadata?.adk_thought === true || metadata?.adk_type !== undefined;

/** Removes thoughts and tool calls from each group of parts, unless nothing else would be left. */
export function withoutReasoning(groups: Part[][]): Part[][] {
  const kept = groups.map((parts) => parts.filter((part) => !isReasoningPart(part)));
  return kept.some((parts) => parts.length > 0) ? kept : groups;
}

/** All the content as one string, for comparing two copies of a result that may be chunked differently. */
export const flatten = (holders: readonly HasParts[] = []): string =>
  holders
    .flatMap(({ parts }) => parts.map(({ text, raw, url, data }) => text ?? raw ?? url ?? JSON.stringify(data)))
    .join("");

/** Whether a task completed with empty artifacts and status. A Legate agent never leaves its result in the history. */
export const mayHaveResultInHistory = (task: Task): boolean =>
  task.status.state === "TASK_STATE_COMPLETED" &&
  !hasArtifacts(task) &&
  !hasContent(task.status.message) &&
  task.metadata?.legate === undefined;

/** The result of a task that completed without artifacts: its status message, or else the agent's last messages. */
export function resultMessage(task: Task): Message | undefined {
  if (mayHaveResultInHistory(task)) return joinMessages(lastReplies(task.history));
  return task.status.state === "TASK_STATE_COMPLETED" && !hasArtifacts(task) ? task.status.message : undefined;
}

/** Whether a task needs input, but its status has no question. */
export const mayAskInHistory = (task: Task): boolean =>
  task.status.state === "TASK_STATE_INPUT_REQUIRED" &&
  !hasContent(task.status.message) &&
  task.metadata?.legate === undefined;

export const needsHistory = (task: Task): boolean => mayHaveResultInHistory(task) || mayAskInHistory(task);

/** Returns a task's status message, or else the question in its history, skipping any unprocessed user messages. */
export function statusMessage(task: Task): Message | undefined {
  if (!mayAskInHistory(task)) return task.status.message;
  const { history = [] } = task;
  return joinMessages(lastReplies(history.slice(0, history.findLastIndex(({ role }) => role !== "ROLE_USER") + 1)));
}

/** The agent's messages since the caller's last one. */
function lastReplies(history: Message[] = []): Message[] {
  return history.slice(history.findLastIndex(({ role }) => role === "ROLE_USER") + 1);
}

/**
 * Joins several messages into one. Chunks of one text, which share an id or begin or end with a space, are
 * concatenated. Separate messages get a line each, since there is no way to tell which of them is the result.
 */
export function joinMessages(messages: readonly Message[]): Message | undefined {
  const last = messages.at(-1);
  if (!last || messages.length === 1) return last;
  const filled = messages.filter(hasContent);
  if (repeatsTextSoFar(filled)) return filled.at(-1);
  const arePieces =
    filled.every(({ messageId }) => messageId === filled[0]?.messageId) ||
    filled.some(({ parts }) => /^ | $/.test(parts[0]?.text ?? ""));
  const whole: Artifact = { artifactId: "", parts: [] };
  for (const [index, { parts, metadata }] of filled.entries()) {
    const breaks = !arePieces && index > 0 && parts[0]?.text !== undefined;
    if (breaks) append(whole, { parts: [{ text: "\n" }] });
    append(whole, { parts, metadata });
  }
  const metadata = (whole.metadata ?? last.metadata) && { ...whole.metadata, ...last.metadata };
  return { ...last, parts: filled.length > 0 ? whole.parts : last.parts, ...(metadata && { metadata }) };
}

/** Whether each message extends the previous one. Three are needed, since two can match by chance: "1" and "10". */
function repeatsTextSoFar(messages: readonly Message[]): boolean {
  const texts = messages.map((message) => flatten([message]));
  return new Set(texts).size > 2 && texts.every((text, index) => text.startsWith(texts[index - 1] ?? ""));
}

function append(whole: Artifact, piece: Pick<Artifact, "parts" | "metadata">): void {
  applyToArtifact(whole, { artifact: { artifactId: whole.artifactId, ...piece }, append: true });
}

/**
 * Merges artifacts that share an id, since some agents list every update separately. If each extends the previous one,
 * they are versions and the last is kept. Otherwise they are fragments, and are concatenated.
 */
export function joinFragments(artifacts: Artifact[]): Artifact[] {
  if (artifacts.length < 2) return artifacts;
  const byId = new Map<string, Artifact[]>();
  for (const artifact of artifacts) {
    if (!byId.get(artifact.artifactId)?.push(artifact)) byId.set(artifact.artifactId, [artifact]);
  }
  return [...byId.values()].map((copies) => {
    const grows = (copy: Artifact, index: number) =>
      index === 0 || flatten([copy]).startsWith(flatten(copies.slice(index - 1, index)));
    if (copies.every(grows)) return copies.at(-1) as Artifact;
    const whole = { ...(copies[0] as Artifact), parts: [] };
    for (const copy of copies) append(whole, copy);
    return whole;
  });
}
