/** Converts a peer's question or authorization request to the status that this task's caller sees. */
import type { JsonObject, Part, Task } from "../../protocol/types.js";
import { isObject } from "../../protocol/values.js";
import type { CredentialWait } from "../../store/task-record.js";
import type { Waiting } from "../run/waits.js";
import { legateMetadata } from "./conclusions.js";

/** The most characters of a peer's status to forward. A status cannot be split across events. */
const MAX_FORWARDED = 64 * 1024;

/** Returns the peer's text and data parts. `metadata.legate.peer` names the peer and marks them as untrusted. */
export function forwardStatus(
  task: Task,
  { peer, call }: { peer: string; call: string },
): Pick<Waiting, "parts" | "legate"> {
  // Drop files, or the peer could present any URL under this agent's name.
  const parts = (task.status.message?.parts ?? []).flatMap(({ text, data, mediaType }): Part[] =>
    text === undefined && data === undefined ? [] : [{ text, data, mediaType }],
  );
  const { approval, credential, peer: downstream } = legateMetadata(task);
  const fits = JSON.stringify([parts, task.id, approval, credential, downstream]).length <= MAX_FORWARDED;
  const details = fits && { taskId: task.id, approval, credential, peer: downstream };
  const need = task.status.state === "TASK_STATE_INPUT_REQUIRED" ? "an answer" : "authorization";
  return {
    parts: fits && parts.length > 0 ? parts : [{ text: `The peer ${peer} needs ${need}.` }],
    legate: { peer: JSON.parse(JSON.stringify({ name: peer, call, untrusted: true, ...details })) as JsonObject },
  };
}

/** Returns the credential that a Legate peer's task is waiting for, if the request is well formed. */
export function readCredentialRequest(task: Task): Pick<CredentialWait, "name" | "resource" | "scopes"> | undefined {
  const { credential } = legateMetadata(task);
  if (!isObject(credential) || JSON.stringify(credential).length > 4096) return undefined;
  const { name, resource, scopes = [] } = credential;
  const isText = (value: unknown): value is string => typeof value === "string";
  if (!isText(name) || !Array.isArray(scopes) || !scopes.every(isText)) return undefined;
  return { name, resource: isText(resource) ? resource : undefined, scopes };
}
