/** Legate gives each question an id. An answer that names the id is rejected if the task has since asked another. */
import type { JsonObject, TaskStatus } from "./types.js";

/** The id of the question in a status, if it has one. Another agent may put anything in its metadata. */
export function findQuestionId(status: TaskStatus | undefined): string | undefined {
  if (status?.state !== "TASK_STATE_INPUT_REQUIRED") return undefined;
  const { question } = Object(status.message?.metadata?.legate);
  return typeof question === "string" && question.length <= 256 ? question : undefined;
}

/** A message's metadata, with the id of the question that the message answers. */
export function withQuestion(question: string | undefined, metadata?: JsonObject): JsonObject | undefined {
  return question === undefined ? metadata : { ...metadata, legate: { ...Object(metadata?.legate), question } };
}
