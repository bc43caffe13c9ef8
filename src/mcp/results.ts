import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";
import { joinTextParts } from "../agent/input.js";
import type { A2AError } from "../protocol/errors.js";
import { findQuestionId } from "../protocol/questions.js";
import { isTerminal } from "../protocol/states.js";
import type { Message, Part, Task } from "../protocol/types.js";
import { TASK_TOOL } from "./skill-tools.js";

const text = (text: string): ContentBlock => ({ type: "text", text });

function toBlock(part: Part): ContentBlock {
  const { url, raw, filename: name = "file", mediaType: mimeType } = part;
  if (url !== undefined) return { type: "resource_link", uri: url, name, mimeType };
  if (raw === undefined) return text(part.text ?? JSON.stringify(part.data));
  return { type: "resource", resource: { uri: `attachment:${encodeURIComponent(name)}`, blob: raw, mimeType } };
}

const toStructuredContent = (parts: Part[]) => {
  if (parts.every((part) => part.text !== undefined)) return parts.map((part) => part.text).join("");
  return parts.length === 1 && parts[0]?.data !== undefined ? parts[0].data : parts;
};

/** Joins the chunks of a streamed text into one block. */
function toBlocks(parts: Part[]): ContentBlock[] {
  return parts.every((part) => part.text !== undefined)
    ? [text(toStructuredContent(parts) as string)]
    : parts.map(toBlock);
}

export const replyResult = ({ parts }: Message): CallToolResult => ({
  content: toBlocks(parts),
  structuredContent: { state: "completed", artifacts: { result: toStructuredContent(parts) } },
});

export const refusalResult = ({ code, message, headers }: A2AError): CallToolResult => ({
  isError: true,
  content: [text(message)],
  structuredContent: { state: "refused", code, message, retryAfter: Number(headers["retry-after"]) || undefined },
});

export function taskResult(task: Task): CallToolResult {
  const { id: taskId, status, artifacts = [], metadata } = task;
  const state = status.state.replace("TASK_STATE_", "").toLowerCase();
  const legate = metadata?.legate as { outcome?: string } | undefined;
  const message = [status.message && joinTextParts(status.message), nextStepAdvice(task, legate?.outcome)]
    .filter(Boolean)
    .join("\n\n");
  const named = artifacts.map(({ name, artifactId, parts }) => [name ?? artifactId, toStructuredContent(parts)]);
  return {
    // A waiting task is not an error: a model would react to one by calling the skill again.
    isError: isTerminal(status.state) && state !== "completed",
    content: [...(message ? [text(message)] : []), ...artifacts.flatMap(({ parts }) => toBlocks(parts))],
    structuredContent: {
      ...legate,
      state,
      taskId,
      message: message || undefined,
      artifacts: Object.fromEntries(named),
    },
  };
}

/** Tells the calling model what to do next about a task that has not completed. */
function nextStepAdvice({ id, status }: Task, outcome: string | undefined): string | undefined {
  const { state } = status;
  const question = findQuestionId(status);
  const naming = question ? `, question ${JSON.stringify(question)}` : "";
  const follow = `Do not call the skill again: call ${TASK_TOOL.name} with taskId ${JSON.stringify(id)}`;
  if (state === "TASK_STATE_COMPLETED") return undefined;
  if (state === "TASK_STATE_INPUT_REQUIRED")
    return `The task is waiting for an answer. ${follow}${naming} and the answer.`;
  if (!isTerminal(state)) return `The task has not finished. ${follow} to get its result.`;
  const changed = outcome === "unknown" || outcome === "failed_after_effect";
  const warning = changed ? " It may have changed something: have a person check before trying again." : "";
  return `The task ended with the outcome ${outcome}.${warning}`;
}
