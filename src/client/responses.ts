/** Validates an agent's responses: their shape, protocol version, task id and media types. */
import type { Slip } from "../protocol/descriptive.js";
import { A2AError } from "../protocol/errors.js";
import { mediaRange } from "../protocol/media-types.js";
import type { OperationName, ResponseOf } from "../protocol/operations.js";
import { readResponse } from "../protocol/read.js";
import type { Artifact, Part, StreamResponse, Task } from "../protocol/types.js";
import { isObject } from "../protocol/values.js";
import { majorMinor, PROTOCOL_VERSION } from "../protocol/versions.js";
import { flatten, joinFragments } from "./content.js";
import { normalizeCard } from "./discovery/normalize.js";
import { agentError, errorMessage, quote, type ResponseHeaders, uncertain } from "./errors.js";

export interface ExpectedResponse {
  /** If the request names no task, the first response that has a task id sets this. */
  taskId: string | undefined;
  accept: readonly string[] | undefined;
  onSlip?: ((slip: Slip) => void) | undefined;
}

export const invalidAnswer = (cause: unknown) =>
  uncertain("INVALID_ANSWER", `The agent's response is not valid: ${errorMessage(cause)}`, cause);

const wrongVersion = (asked: string, found: string) =>
  uncertain("WRONG_VERSION", `The agent was asked for A2A ${asked}, and answered in ${found}`);

export function checkVersion({ "a2a-version": version }: ResponseHeaders, asked: string = PROTOCOL_VERSION): void {
  if (version && majorMinor(String(version)) !== asked) throw wrongVersion(asked, quote(version));
}

export function validateResponse<Name extends OperationName>(
  name: Name,
  json: unknown,
  expected: ExpectedResponse,
): ResponseOf<Name> {
  let answer: unknown;
  try {
    answer = name === "GetExtendedAgentCard" ? normalizeCard(json) : readResponse(name, json, expected.onSlip);
  } catch (error) {
    // Every A2A 0.3 object has a `kind` field, and no 1.0 object does.
    throw isObject(json) && "kind" in json ? wrongVersion(PROTOCOL_VERSION, "0.3") : invalidAnswer(error);
  }
  if (!isObject(answer)) return answer as ResponseOf<Name>;
  const event: StreamResponse & { tasks?: Task[] } = "status" in answer ? { task: answer as unknown as Task } : answer;
  if (name === "SendStreamingMessage") throwIfHandlerFailed(event, expected);
  checkEvent(event, expected);
  // readResponse drops default values, but an explicit `lastChunk: false` means that more chunks will follow.
  if (event.artifactUpdate && (json as StreamResponse).artifactUpdate?.lastChunk === false)
    event.artifactUpdate.lastChunk = false;
  if (event.task?.artifacts) event.task.artifacts = joinFragments(event.task.artifacts);
  if (event.tasks) for (const task of event.tasks) if (task.artifacts) task.artifacts = joinFragments(task.artifacts);
  return answer as ResponseOf<Name>;
}

/** When the handler of a new task throws, the JavaScript SDK 0.3 reports FAILED under an id that it makes up. */
function throwIfHandlerFailed({ statusUpdate }: StreamResponse, { taskId }: ExpectedResponse): void {
  if (!taskId || statusUpdate?.status.state !== "TASK_STATE_FAILED" || statusUpdate.taskId === taskId) return;
  const { message } = statusUpdate.status;
  if (message && !message.taskId) throw agentError(new A2AError("INTERNAL_ERROR", flatten([message])), { headers: {} });
}

function checkEvent(
  answer: StreamResponse & { taskId?: string; configs?: { taskId?: string }[] },
  expected: ExpectedResponse,
) {
  const { task, message, statusUpdate, artifactUpdate } = answer;
  checkTask(task?.id ?? (statusUpdate ?? artifactUpdate ?? message ?? answer).taskId, expected);
  for (const { taskId } of answer.configs ?? []) checkTask(taskId, expected);
  if (!expected.accept?.length) return;
  for (const artifact of artifactUpdate ? [artifactUpdate.artifact] : (task?.artifacts ?? [])) {
    checkMediaTypes(artifact, expected.accept);
  }
}

function checkTask(id: string | undefined, expected: ExpectedResponse): void {
  expected.taskId ??= id;
  if (id === undefined || id === expected.taskId) return;
  throw uncertain("WRONG_TASK", `The agent answered about task ${quote(id)}, not ${quote(expected.taskId)}`);
}

function checkMediaTypes({ artifactId, parts }: Artifact, accept: readonly string[]): void {
  for (const part of parts) {
    if (accept.some((range) => matchesRange(mediaRange(range), part))) continue;
    const found = `Artifact ${quote(artifactId)} has a part of type ${quote(part.mediaType ?? impliedType(part))}`;
    throw uncertain("UNACCEPTED_MEDIA_TYPE", `${found}, and accept lists ${accept.join(", ")}`);
  }
}

function impliedType({ text, data, metadata }: Part): string {
  if (data !== undefined || (isObject(metadata?.legate) && metadata.legate.json)) return "application/json";
  return text === undefined ? "application/octet-stream" : "text/plain";
}

function matchesRange(range: string, part: Part): boolean {
  // Ignore a label such as `text`, which is not a media type.
  const label = part.mediaType?.includes("/") ? part.mediaType : undefined;
  const type = mediaRange(label ?? impliedType(part));
  if (range === type || range === "*/*" || (range.endsWith("/*") && type.startsWith(range.slice(0, -1)))) return true;
  if (label) return false;
  // Unlabelled text may be any kind of text, and unlabelled data any kind of JSON.
  return type === "text/plain" ? range.startsWith("text/") : type === "application/json" && range.endsWith("+json");
}
