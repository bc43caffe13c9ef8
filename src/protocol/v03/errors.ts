/** The two versions have the same error codes. Only the fields that an error names differ. */
import { A2AError } from "../errors.js";
import type { OperationName } from "../operations.js";

type Renaming = [current: RegExp, v03: string];

const SCHEME: Renaming = [/^((configuration\.)?pushNotificationConfig\.authentication)\.scheme$/, "$1.schemes[0]"];

const SEND: Renaming[] = [
  [/^(message\.parts\[\d+\])\.raw$/, "$1.file.bytes"],
  [/^(message\.parts\[\d+\])\.url$/, "$1.file.uri"],
  [/^(message\.parts\[\d+\])\.filename$/, "$1.file.name"],
  [/^(message\.parts\[\d+\])\.mediaType$/, "$1.file.mimeType"],
  [/^configuration\.taskPushNotificationConfig\b/, "configuration.pushNotificationConfig"],
  SCHEME,
];

const ONE_WEBHOOK: Renaming[] = [
  [/^id$/, "pushNotificationConfigId"],
  [/^taskId$/, "id"],
];

/** Applied in order. */
const RENAMINGS: Partial<Record<OperationName, Renaming[]>> = {
  SendMessage: SEND,
  SendStreamingMessage: SEND,
  CreateTaskPushNotificationConfig: [[/^(id|url|token|authentication)\b/, "pushNotificationConfig.$1"], SCHEME],
  GetTaskPushNotificationConfig: ONE_WEBHOOK,
  ListTaskPushNotificationConfigs: ONE_WEBHOOK,
  DeleteTaskPushNotificationConfig: ONE_WEBHOOK,
};

/** Rewrites the field path in an error, so that it names the field as the 0.3 caller sent it. */
export function renameField(name: OperationName, error: unknown): unknown {
  if (!(error instanceof A2AError && error.field)) return error;
  const { code, message, metadata, headers, cause } = error;
  // In 0.3, text and data parts have no media type field, so the error names the part itself.
  const named = code === "CONTENT_TYPE_NOT_SUPPORTED" ? error.field.replace(/\.mediaType$/, "") : error.field;
  const field = (RENAMINGS[name] ?? []).reduce((path, [current, v03]) => path.replace(current, v03), named);
  if (field === error.field) return error;
  return new A2AError(code, message.replace(error.field, field), { field, metadata, headers, cause });
}
