import { withQuestion } from "../protocol/questions.js";
import type { JsonObject, Part, SendMessageRequest, TaskPushNotificationConfig } from "../protocol/types.js";
import { unsent } from "./errors.js";

/** Text, one part such as `{ data: { ... } }`, or several. */
export type Input = string | Part | Part[];

export interface MessageOptions {
  /** Sent as `metadata.skillId`. */
  skill?: string;
  /** Random by default. If the agent `repeatsSafely`, sending the same id again returns the same task. */
  messageId?: string;
  contextId?: string;
  taskId?: string;
  /** The id of the question being answered, sent as `metadata.legate.question`. `answer` sets it. */
  question?: string;
  referenceTaskIds?: string[];
  metadata?: JsonObject;
  historyLength?: number;
  webhook?: TaskPushNotificationConfig;
  /** Makes `send` return the task as soon as it is accepted. */
  returnImmediately?: boolean;
}

export function toSendRequest(input: Input, options: MessageOptions, accept?: readonly string[]): SendMessageRequest {
  const { skill, messageId = crypto.randomUUID(), contextId, taskId, referenceTaskIds } = options;
  const { historyLength, webhook, returnImmediately } = options;
  const parts = typeof input === "string" ? [{ text: input }] : [input].flat();
  if (parts.length === 0 || !parts.every(hasContent)) {
    throw unsent("INVALID_PARAMS", "Each part needs text, data, raw or url. To send JSON, write { data: value }");
  }
  const given = withQuestion(options.question, options.metadata);
  const metadata = skill === undefined ? given : { ...given, skillId: skill };
  return {
    message: { messageId, contextId, taskId, role: "ROLE_USER", parts, metadata, referenceTaskIds },
    configuration: {
      acceptedOutputModes: accept && [...accept],
      taskPushNotificationConfig: webhook,
      historyLength,
      returnImmediately,
    },
  };
}

const hasContent = (part: Part | undefined) => (part?.text ?? part?.raw ?? part?.url ?? part?.data) !== undefined;
