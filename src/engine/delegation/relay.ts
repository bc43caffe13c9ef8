/** How a peer's question, or its need for authorization, is shown to this task's caller. */
import type { JsonObject, Part, Task } from "../../protocol/types.js";
import { isObject } from "../../protocol/values.js";
import type { CredentialWait } from "../../store/task-record.js";
import type { Waiting } from "../run/waits.js";
import { legateOf } from "./verdicts.js";

/** Characters of a peer's status that pass up. A status cannot be split across events. */
const MAX_RELAYED = 64 * 1024;

/** The peer's own parts, and under `metadata.legate.peer` whose they are and what it said beside them. */
export function relayed(task: Task, { peer, call }: { peer: string; call: string }): Pick<Waiting, "parts" | "legate"> {
  // A file would be an address of the peer's choosing, offered in this agent's name.
  const parts = (task.status.message?.parts ?? []).flatMap(({ text, data, mediaType }): Part[] =>
    text === undefined && data === undefined ? [] : [{ text, data, mediaType }],
  );
  const { approval, credential, peer: further } = legateOf(task);
  const fits = JSON.stringify([parts, task.id, approval, credential, further]).length <= MAX_RELAYED;
  const said = fits && { taskId: task.id, approval, credential, peer: further };
  const need = task.status.state === "TASK_STATE_INPUT_REQUIRED" ? "an answer" : "authorization";
  return {
    parts: fits && parts.length > 0 ? parts : [{ text: `The peer ${peer} needs ${need}.` }],
    legate: { peer: JSON.parse(JSON.stringify({ name: peer, call, untrusted: true, ...said })) as JsonObject },
  };
}

/** The credential that a Legate's task waits for. */
export function wantedBy(task: Task): Pick<CredentialWait, "name" | "resource" | "scopes"> | undefined {
  const { credential } = legateOf(task);
  if (!isObject(credential) || JSON.stringify(credential).length > 4096) return undefined;
  const { name, resource, scopes = [] } = credential;
  const isText = (value: unknown): value is string => typeof value === "string";
  if (!isText(name) || !Array.isArray(scopes) || !scopes.every(isText)) return undefined;
  return { name, resource: isText(resource) ? resource : undefined, scopes };
}
