/** Forwards a peer's question or credential request to this task's caller, and the caller's response to the peer. */

import { ClientError } from "../../client/errors.js";
import { findQuestionId, withQuestion } from "../../protocol/questions.js";
import type { JsonObject, Message, Part, SendMessageResponse, Task } from "../../protocol/types.js";
import { isObject } from "../../protocol/values.js";
import type { CredentialWait } from "../../store/task-record.js";
import { questionId } from "../calls/ask.js";
import { credentialWaiting, suppliedCredential } from "../calls/credential.js";
import { slots } from "../machine/slots.js";
import type { Run } from "../run/run.js";
import type { Waiting } from "../run/waits.js";
import { CALLER_CREDENTIAL } from "./caller-credential.js";
import { legateMetadata } from "./conclusions.js";
import type { PeerClient, PeerSession } from "./peer-session.js";
import type { DelegationProgress, DelegationRecord } from "./record.js";

/** What to wait for before polling the peer again. If both fields are absent, poll again at once. */
export interface PollWait {
  /** Poll after a delay, and show this status meanwhile. `statusHash` changes when the peer's status does. */
  poll?: Pick<Waiting, "parts" | "legate"> & { statusHash?: string };
  /** An answer or credential that the caller must provide. */
  need?: Waiting;
}

export interface Interruption {
  run: Run;
  record: DelegationRecord;
  session: PeerSession;
  peer: string;
  task: Task;
}

/** Detects any change of the peer's status. The relay's `statusId` differs: it compares only the id and timestamp. */
const hashStatus = ({ run, task }: Interruption) => run.engine.hash(JSON.stringify(task.status));

/** Identifies a question across polls. A Legate peer gives the same question a new message id each time it is shown. */
function hashQuestion({ run, task }: Interruption, isLegate: boolean): string {
  const { message } = task.status;
  const id = findQuestionId(task.status);
  // Include the question's id, since two questions can have the same text.
  const content = [message?.parts, legateMetadata(task).peer, ...(id ? [id] : [])];
  return run.engine.hash(JSON.stringify(isLegate ? content : (message ?? task.status)));
}

/** Sends a message to the peer's task, and calls `onAccepted` if that task is still running afterwards. */
type SendFn = (client: PeerClient, message: Message, onAccepted: () => Promise<void>) => Promise<SendMessageResponse>;

export async function forwardQuestion(interruption: Interruption, send: SendFn): Promise<PollWait> {
  const { run, record, session, task } = interruption;
  const { engine } = run;
  const { round, answered, answering, deduplicates } = record.progress as DelegationProgress;
  const statusHash = hashStatus(interruption);
  if (statusHash === answered) return { poll: {} };
  const slot = `relay:${round}:${hashQuestion(interruption, deduplicates)}:${record.state.name}`;
  const answer = run.journal.get(slot)?.value as Message | undefined;
  if (!answer) {
    const until = run.waits.deadline(slot, engine.settings.deadlines.waiting);
    const wait = { kind: "answer", slot, until, id: questionId(run, slot) } as const;
    return { need: { wait, askedFor: record.about.call, ...forwardedStatus(interruption) } };
  }

  // Ask again if the answer contains a credential, or a file that only this server can read.
  const { parts } = answer;
  if (run.secrets.foundIn(JSON.stringify(parts)) || parts.some((part) => "file" in part))
    return record.saveProgress({ round: round + 1 }).then(() => ({}));
  if (answering === slot && !deduplicates && !record.state.harmless) {
    const failure = { code: "PEER_UNAVAILABLE", problem: "may or may not have received the answer" } as const;
    return record.conclude({ effect: "unknown", failure }).then(() => ({}));
  }
  const client = await session.open("send");
  if (answering !== slot) await record.saveProgress({ answering: slot });
  await run.confirmLease();
  const messageId = engine.hash(`${record.state.key} ${slot}`);
  const passed = { round: round + 1, since: engine.clock.now(), answering: undefined };
  try {
    // A Legate peer clears its question in the commit that accepts the answer, so there is no stale status to skip.
    const noteAccepted = () => record.saveProgress({ ...passed, answered: deduplicates ? undefined : statusHash });
    const metadata = withQuestion(findQuestionId(task.status));
    const { id: taskId, contextId } = task;
    const message: Message = { messageId, role: "ROLE_USER", taskId, contextId, parts, metadata };
    const sent = await send(client, message, noteAccepted);
    return sent.message ? noteAccepted().then(() => ({ poll: {} })) : {};
  } catch (error) {
    if (!(error instanceof ClientError) || error.delivery === "unknown") throw error;
    // The peer rejected the answer. If it still has a question at the next poll, the caller is asked again.
    if (error.fromAgent && !error.transient) return record.saveProgress(passed).then(() => ({}));
    if (answering !== slot) await record.saveProgress({ answering: undefined });
    throw error;
  }
}

/** Handles AUTH_REQUIRED. An approval or a sign-in can complete at the peer, so polling continues throughout. */
export async function forwardAuthorization(interruption: Interruption): Promise<PollWait> {
  const { run, record, session, peer, task } = interruption;
  const { round, deduplicates: isLegate } = record.progress as DelegationProgress;
  const statusHash = hashStatus(interruption);
  const wanted = isLegate ? readCredentialRequest(task) : undefined;
  if (wanted?.name === CALLER_CREDENTIAL) {
    // The peer's token has expired. This request carries a fresh one.
    await (await session.open("send")).supply(task.id, CALLER_CREDENTIAL);
    return { poll: {} };
  }
  if (wanted?.resource === undefined) return { poll: { ...forwardedStatus(interruption), statusHash } };

  const name = `${record.state.name}.${run.engine.hash(JSON.stringify([round, wanted])).slice(0, 8)}`;
  const slot = slots.credential(name);
  const wait: CredentialWait = { ...wanted, kind: "credential", name };
  if (!run.journal.has(slot)) {
    const need = credentialWaiting(run, slot, wait, `The peer ${peer} asks for a credential.`);
    const { parts = [], legate } = forwardedStatus(interruption);
    const status = { parts: [{ text: need.text }, ...parts], legate: { ...need.legate, ...legate } };
    return { poll: {}, need: { ...need, ...status } };
  }
  const client = await session.open("send");
  const consumed = await client.supply(task.id, wanted.name, await suppliedCredential(run, slot, wait));
  if (!consumed) return { poll: {} };
  await record.saveProgress({ round: round + 1, since: run.engine.clock.now() });
  return {};
}

/** The most characters of a peer's status to forward. A status cannot be split across events. */
const MAX_FORWARDED = 64 * 1024;

/** Returns the peer's text and data parts. `metadata.legate.peer` names the peer and marks them as untrusted. */
function forwardedStatus({ run, record, peer, task }: Interruption): Pick<Waiting, "parts" | "legate"> {
  const call = record.state.name;
  // Drop files, or the peer could present any URL under this agent's name.
  const parts = (task.status.message?.parts ?? []).flatMap(({ text, data, mediaType }): Part[] =>
    text === undefined && data === undefined ? [] : [{ text, data, mediaType }],
  );
  const { approval, credential, peer: downstream } = legateMetadata(task);
  const fits = JSON.stringify([parts, task.id, approval, credential, downstream]).length <= MAX_FORWARDED;
  const details = fits && { taskId: task.id, approval, credential, peer: downstream };
  const need = task.status.state === "TASK_STATE_INPUT_REQUIRED" ? "an answer" : "authorization";
  return run.secrets.redactJson({
    parts: fits && parts.length > 0 ? parts : [{ text: `The peer ${peer} needs ${need}.` }],
    legate: { peer: JSON.parse(JSON.stringify({ name: peer, call, untrusted: true, ...details })) as JsonObject },
  });
}

/** Returns the credential that a Legate peer's task is waiting for, if the request is well formed. */
function readCredentialRequest(task: Task): Pick<CredentialWait, "name" | "resource" | "scopes"> | undefined {
  const { credential } = legateMetadata(task);
  if (!isObject(credential) || JSON.stringify(credential).length > 4096) return undefined;
  const { name, resource, scopes = [] } = credential;
  const isText = (value: unknown): value is string => typeof value === "string";
  if (!isText(name) || !Array.isArray(scopes) || !scopes.every(isText)) return undefined;
  return { name, resource: isText(resource) ? resource : undefined, scopes };
}
