/**
 * Converts A2A 0.3 JSON to 1.0 JSON. It validates only what is specific to 0.3: the result must still pass the 1.0
 * reader, so both versions have the same rules and limits.
 */
import { prependPath, toInvalidParams, ValidationError } from "../validation-error.js";
import { isObject } from "../values.js";
import { KINDS, ROLES, type SharedOperation, STATES, WRAPPED } from "./names.js";

type V03Fields = Record<string, unknown>;
type V03Reader<Value = unknown> = (json: unknown) => Value;

function object(json: unknown): V03Fields {
  if (!isObject(json)) throw new ValidationError("must be an object");
  return json;
}

/** Calls `read`, and adds `step` to the path of any validation error. */
function at<Value>(step: string | number, json: unknown, read: V03Reader<Value>): Value {
  try {
    return read(json);
  } catch (error) {
    throw prependPath(step, error);
  }
}

/** Reads a field if it is set. */
function field<Value>(owner: V03Fields, name: string, read: V03Reader<Value>): Value | undefined {
  return owner[name] == null ? undefined : at(name, owner[name], read);
}

const listOf = (read: V03Reader) => (json: unknown) => {
  if (!Array.isArray(json)) throw new ValidationError("must be a list");
  return json.map((item, index) => at(index, item, read));
};

/** Returns a reader that maps a 0.3 enum value to its 1.0 name. */
function oneOf(names: Record<string, string>): V03Reader<string> {
  const current = new Map<unknown, string>(Object.entries(names).map(([name, nameV03]) => [nameV03, name]));
  return (json) => {
    const name = current.get(json);
    if (!name) throw new ValidationError(`must be one of ${Object.values(names).join(", ")}`);
    return name;
  };
}

const role = oneOf(ROLES);
const state = oneOf(STATES);
const eventKind = oneOf(KINDS);
const sendKind = oneOf({ task: KINDS.task, message: KINDS.message });
const PART_KINDS = { text: "text", file: "file", data: "data" };
const partKind = oneOf(PART_KINDS);

function text(json: unknown): string {
  if (typeof json !== "string") throw new ValidationError("must be a string");
  return json;
}

function flag(json: unknown): boolean {
  if (typeof json !== "boolean") throw new ValidationError("must be true or false");
  return json;
}

function file(json: unknown): V03Fields {
  const { bytes, uri, name, mimeType } = object(json);
  if ((bytes == null) === (uri == null)) throw new ValidationError("must have exactly one of bytes, uri");
  return { raw: bytes, url: uri, filename: name, mediaType: mimeType };
}

function part(json: unknown): V03Fields {
  const given = object(json);
  const { metadata } = given;
  // The Python SDK accepts a part without `kind`, so its callers send such parts.
  const kind = at("kind", given.kind ?? Object.keys(PART_KINDS).find((name) => given[name] != null), partKind);
  if (kind === "text") return { text: at("text", given.text, text), metadata };
  if (kind === "file") return Object.assign(at("file", given.file, file), { metadata });
  const data = at("data", given.data, object);
  if (!isObject(metadata) || metadata[WRAPPED] !== true || !("value" in data)) return { data, metadata };
  const { [WRAPPED]: _, ...rest } = metadata;
  return { data: data.value, metadata: Object.keys(rest).length ? rest : undefined };
}

const parts = listOf(part);

/** Passes invalid input through unchanged. The 1.0 reader decides which fields of a response may be repaired. */
const orAsGiven = (read: V03Reader) => (json: unknown) => {
  try {
    return read(json);
  } catch {
    return json;
  }
};

const messageWith = (readRole: V03Reader) => (json: unknown) => {
  const given = object(json);
  if ((given.kind ?? KINDS.message) !== KINDS.message)
    throw prependPath("kind", new ValidationError("must be message"));
  return { ...given, role: field(given, "role", readRole), parts: field(given, "parts", parts) };
};

const requestMessage = messageWith(role);
const message = messageWith(orAsGiven(role));

function artifact(json: unknown): V03Fields {
  const given = object(json);
  return { ...given, parts: field(given, "parts", parts) };
}

/** 0.3 allows ISO 8601 without a zone, which Python writes by default. It is taken as UTC. */
const withTimeZone = (json: unknown) => (typeof json === "string" && /T[\d:.]+$/.test(json) ? `${json}Z` : json);

function status(json: unknown): V03Fields {
  const given = object(json);
  const timestamp = withTimeZone(given.timestamp);
  return { state: field(given, "state", state), message: field(given, "message", message), timestamp };
}

function task(json: unknown): V03Fields {
  const given = object(json);
  return {
    id: given.id,
    contextId: given.contextId,
    status: field(given, "status", status),
    artifacts: field(given, "artifacts", listOf(artifact)),
    history: field(given, "history", orAsGiven(listOf(message))),
    metadata: given.metadata,
  };
}

function impliedKind({ artifact, parts, status, id }: V03Fields): string | undefined {
  if (artifact) return KINDS.artifactUpdate;
  if (parts) return KINDS.message;
  return status ? (id ? KINDS.task : KINDS.statusUpdate) : undefined;
}

/** `final` is ignored, since the state and the end of the stream carry the same information. */
const event = (readKind: V03Reader<string>) => (json: unknown) => {
  const given = object(json);
  const kind = at("kind", given.kind ?? impliedKind(given), readKind);
  if (kind === "task") return { task: task(given) };
  if (kind === "message") return { message: message(given) };
  if (kind === "statusUpdate") return { statusUpdate: { ...given, status: field(given, "status", status) } };
  return { artifactUpdate: { ...given, artifact: field(given, "artifact", artifact) } };
};

/** 0.3 lists several schemes and 1.0 has one, so the first is used. */
function authentication(json: unknown): V03Fields | undefined {
  const given = object(json);
  const [scheme] = at("schemes", given.schemes, listOf(text));
  if (scheme === undefined && !given.credentials) return undefined;
  return { scheme, credentials: given.credentials };
}

function webhook(json: unknown): V03Fields {
  const given = object(json);
  const { id, url, token } = given;
  return { id, url, token, authentication: field(given, "authentication", authentication) };
}

/** A configuration without an id gets its task's id, so that setting it again replaces it. */
function taskWebhook(json: unknown): V03Fields {
  const { taskId, pushNotificationConfig } = object(json);
  const config = at("pushNotificationConfig", pushNotificationConfig, webhook);
  return { ...config, id: config.id || at("taskId", taskId, text), taskId };
}

/** In 0.3 a length of 0 means no limit. */
const historyLimit = ({ historyLength }: V03Fields) => (historyLength === 0 ? undefined : historyLength);

function configuration(json: unknown): V03Fields {
  const given = object(json);
  return {
    acceptedOutputModes: given.acceptedOutputModes,
    taskPushNotificationConfig: field(given, "pushNotificationConfig", webhook),
    historyLength: historyLimit(given),
    // The servers of both official SDKs wait unless they are told not to.
    returnImmediately: field(given, "blocking", flag) === false,
  };
}

const send = (params: V03Fields) => ({
  message: field(params, "message", requestMessage),
  configuration: field(params, "configuration", configuration),
  metadata: params.metadata,
});

const oneWebhook = ({ id, pushNotificationConfigId }: V03Fields) => ({ taskId: id, id: pushNotificationConfigId });

const PARAMS: Record<SharedOperation, (params: V03Fields) => V03Fields> = {
  SendMessage: send,
  SendStreamingMessage: send,
  GetTask: (params) => ({ id: params.id, historyLength: historyLimit(params) }),
  CancelTask: ({ id, metadata }) => ({ id, metadata }),
  SubscribeToTask: ({ id }) => ({ id }),
  CreateTaskPushNotificationConfig: taskWebhook,
  GetTaskPushNotificationConfig: oneWebhook,
  ListTaskPushNotificationConfigs: ({ id }) => ({ taskId: id }),
  DeleteTaskPushNotificationConfig: oneWebhook,
  GetExtendedAgentCard: () => ({}),
};

const RESULTS: Record<SharedOperation, V03Reader> = {
  SendMessage: event(sendKind),
  SendStreamingMessage: event(eventKind),
  GetTask: task,
  CancelTask: task,
  SubscribeToTask: event(eventKind),
  CreateTaskPushNotificationConfig: taskWebhook,
  GetTaskPushNotificationConfig: taskWebhook,
  ListTaskPushNotificationConfigs: (json) => ({ configs: listOf(taskWebhook)(json) }),
  DeleteTaskPushNotificationConfig: () => undefined,
  // The client reads a card of any version.
  GetExtendedAgentCard: (json) => json,
};

/** Reshapes the JSON-RPC `params` of a request. Throws INVALID_PARAMS, naming the field. */
export function readParams(name: SharedOperation, json: unknown): V03Fields {
  try {
    return PARAMS[name](object(json));
  } catch (error) {
    throw toInvalidParams(error, "request");
  }
}

/** Reshapes the JSON-RPC `result` of a response, or of one event. Throws INVALID_PARAMS, naming the field. */
export function readResult(name: SharedOperation, json: unknown): unknown {
  try {
    return RESULTS[name](json);
  } catch (error) {
    throw toInvalidParams(error, "response");
  }
}
