/** Writes the 1.0 data model as A2A 0.3. User data is shared, not copied. */
import type { RequestOf, ResponseOf } from "../operations.js";
import { isTerminal } from "../states.js";
import type * as A2A from "../types.js";
import { isObject } from "../values.js";
import { writeCard } from "./card.js";
import { KINDS, ROLES, type SharedOperation, STATES, WRAPPED } from "./names.js";

/** In 0.3, only file parts have a name and a media type. */
function part({ text, raw, url, data, metadata, filename, mediaType }: A2A.Part) {
  if (text !== undefined) return { kind: "text", text, metadata };
  if (data === undefined) {
    return { kind: "file", file: { bytes: raw, uri: url, name: filename, mimeType: mediaType }, metadata };
  }
  if (isObject(data) && metadata?.[WRAPPED] !== true) return { kind: "data", data, metadata };
  return { kind: "data", data: { value: data }, metadata: { ...metadata, [WRAPPED]: true } };
}

function message(given: A2A.Message) {
  return { kind: KINDS.message, ...given, role: ROLES[given.role], parts: given.parts.map(part) };
}

const artifact = (given: A2A.Artifact) => ({ ...given, parts: given.parts.map(part) });

function status(given: A2A.TaskStatus) {
  return { state: STATES[given.state], message: given.message && message(given.message), timestamp: given.timestamp };
}

function task(given: A2A.Task) {
  const { id, contextId = "", artifacts, history, metadata } = given;
  return {
    kind: KINDS.task,
    id,
    contextId,
    status: status(given.status),
    artifacts: artifacts?.map(artifact),
    history: history?.map(message),
    metadata,
  };
}

/** Whether a stream ends at this state. It stays open for an authorization, which arrives out of band. */
export const isFinal = ({ state }: A2A.TaskStatus) => isTerminal(state) || state === "TASK_STATE_INPUT_REQUIRED";

/** Writes the answer to a send, or one event of a stream. */
export function writeEvent(event: A2A.StreamResponse): object {
  const { statusUpdate: update, artifactUpdate: chunk } = event;
  if (chunk) return { kind: KINDS.artifactUpdate, ...chunk, artifact: artifact(chunk.artifact) };
  if (update) {
    return { kind: KINDS.statusUpdate, final: isFinal(update.status), ...update, status: status(update.status) };
  }
  return event.task ? task(event.task) : message(event.message as A2A.Message);
}

function webhook({ id, url, token, authentication: given }: A2A.TaskPushNotificationConfig) {
  return { id, url, token, authentication: given && { schemes: [given.scheme], credentials: given.credentials } };
}

function taskWebhook(config: A2A.TaskPushNotificationConfig) {
  return { taskId: config.taskId, pushNotificationConfig: webhook(config) };
}

function send(request: A2A.SendMessageRequest) {
  const { acceptedOutputModes, historyLength, returnImmediately, ...rest } = request.configuration ?? {};
  const pushNotificationConfig = rest.taskPushNotificationConfig && webhook(rest.taskPushNotificationConfig);
  // Servers disagree on what an absent `blocking` means, so it is always stated.
  const configuration = { acceptedOutputModes, historyLength, pushNotificationConfig, blocking: !returnImmediately };
  return { message: message(request.message), configuration, metadata: request.metadata };
}

const oneWebhook = ({ taskId, id }: A2A.TaskPushNotificationConfigRequest) => ({
  id: taskId,
  pushNotificationConfigId: id,
});

const PARAMS: { [Name in SharedOperation]: (request: RequestOf<Name>) => object | undefined } = {
  SendMessage: send,
  SendStreamingMessage: send,
  GetTask: ({ id, historyLength }) => ({ id, historyLength }),
  CancelTask: ({ id, metadata }) => ({ id, metadata }),
  SubscribeToTask: ({ id }) => ({ id }),
  CreateTaskPushNotificationConfig: taskWebhook,
  GetTaskPushNotificationConfig: oneWebhook,
  ListTaskPushNotificationConfigs: ({ taskId }) => ({ id: taskId }),
  DeleteTaskPushNotificationConfig: oneWebhook,
  GetExtendedAgentCard: () => undefined,
};

const RESULTS: { [Name in SharedOperation]: (response: ResponseOf<Name>) => object | null } = {
  SendMessage: writeEvent,
  SendStreamingMessage: writeEvent,
  GetTask: task,
  CancelTask: task,
  SubscribeToTask: writeEvent,
  CreateTaskPushNotificationConfig: taskWebhook,
  GetTaskPushNotificationConfig: taskWebhook,
  ListTaskPushNotificationConfigs: ({ configs = [] }) => configs.map(taskWebhook),
  DeleteTaskPushNotificationConfig: () => null,
  GetExtendedAgentCard: writeCard,
};

export function writeParams<Name extends SharedOperation>(name: Name, request: RequestOf<Name>): object | undefined {
  return PARAMS[name](request);
}

export function writeResult<Name extends SharedOperation>(name: Name, response: ResponseOf<Name>): object | null {
  return RESULTS[name](response);
}
