/** Maps a peer's final task, or an error from calling the peer, to the outcome of a delegation. */
import type { DelegationErrorCode } from "../../agent/delegate.js";
import { joinTextParts } from "../../agent/input.js";
import { resultMessage, withoutReasoning } from "../../client/content.js";
import type { ClientError } from "../../client/errors.js";
import type { CallResult } from "../../peers/counts.js";
import { PeerError } from "../../peers/errors.js";
import type { JsonObject, Message, Part, Task } from "../../protocol/types.js";
import { isObject } from "../../protocol/values.js";

export interface PeerFailure {
  code: DelegationErrorCode;
  /** Completes the sentence "The peer NAME ...". It never contains text from the peer. */
  problem: string;
  /** Untrusted text from the peer. */
  detail?: string | undefined;
}

/** A delegation's result or failure, and whether the peer had any side effect. */
export type Conclusion = { effect: "happened" | "not_happened" | "unknown" } & (
  | { parts: Part[]; failure?: undefined }
  | { failure: PeerFailure; parts?: undefined }
);

const MAX_DETAIL = 2000;

export const legateMetadata = ({ metadata }: Pick<Task, "metadata">): JsonObject =>
  isObject(metadata?.legate) ? (metadata.legate as JsonObject) : {};

/** `task` must be in a terminal state. */
export function concludeFromTask(task: Task): Conclusion {
  const { state, message } = task.status;
  if (state === "TASK_STATE_COMPLETED") {
    const { artifacts = [] } = task;
    const result = artifacts.filter(({ artifactId }) => artifactId === "result");
    return concludeFromParts(
      resultMessage(task)?.parts ?? (result.length > 0 ? result : artifacts).flatMap(({ parts }) => parts),
    );
  }
  const detail = message && joinTextParts(message).slice(0, MAX_DETAIL);
  const failure: PeerFailure =
    state === "TASK_STATE_REJECTED"
      ? { code: "PEER_REJECTED", problem: "rejected the task", detail }
      : { code: "PEER_FAILED", problem: state === "TASK_STATE_CANCELED" ? "canceled the task" : "failed", detail };
  return { effect: reportedEffect(task), failure };
}

/** Keeps only what the output schema validates: the first data part, or else the concatenated text. */
export function concludeFromParts(sent: Message["parts"]): Conclusion {
  const parts = withoutReasoning([sent]).flat();
  const data = parts.find((part) => part.data !== undefined)?.data;
  const kept = data === undefined ? { text: parts.map(({ text = "" }) => text).join("") } : { data };
  return { effect: "happened", parts: [kept] };
}

/** Whether a task that did not complete had an effect. Only Legate peers report that, so for others it is unknown. */
export function reportedEffect(task: Pick<Task, "metadata">): Conclusion["effect"] {
  const { outcome, effects } = legateMetadata(task);
  if (outcome === "failed_after_effect") return "happened";
  if (outcome === "canceled" && Array.isArray(effects))
    return effects.some((effect) => isObject(effect) && effect.status === "happened") ? "happened" : "not_happened";
  return outcome === "rejected" || outcome === "failed_before_effect" ? "not_happened" : "unknown";
}

const VIOLATIONS = [
  "TOO_LARGE",
  "INVALID_ANSWER",
  "INCOMPLETE_ANSWER",
  "WRONG_VERSION",
  "WRONG_TASK",
  "UNACCEPTED_MEDIA_TYPE",
];

export const untrustedFailure = (status: "revoked" | "quarantined"): PeerFailure => ({
  code: "PEER_UNTRUSTED",
  problem: status === "revoked" ? "has been revoked" : "is in quarantine",
});

export function toFailure(error: PeerError | ClientError): PeerFailure {
  const { code } = error;
  if (code === "PEER_REVOKED") return untrustedFailure("revoked");
  if (code === "PEER_QUARANTINED") return untrustedFailure("quarantined");
  if (code === "NO_TOKEN") return { code: "NOT_PERMITTED", problem: "cannot be given a token for this caller" };
  if (error instanceof PeerError && code !== "PEER_UNREACHABLE")
    return { code: "PEER_UNTRUSTED", problem: "could not be verified" };
  if (VIOLATIONS.includes(code))
    return { code: "INVALID_OUTPUT", problem: `gave an answer that is not valid (${code})` };
  if (error instanceof PeerError || !error.fromAgent || error.transient)
    return { code: "PEER_UNAVAILABLE", problem: `could not be reached (${code})` };
  const detail = error.message;
  return error.delivery === "refused"
    ? { code: "PEER_REFUSED", problem: `refused the request (${code})`, detail }
    : { code: "PEER_FAILED", problem: `failed (${code})`, detail };
}

/** Whether a later request might succeed. That includes a quarantine, which an operator may lift. */
export function isRetryable(error: PeerError | ClientError): boolean {
  if (error instanceof PeerError) return error.code === "PEER_UNREACHABLE" || error.code === "PEER_QUARANTINED";
  return error.transient || ["TIMED_OUT", "INTERNAL_ERROR", "CREDENTIALS_FAILED", "CLOSED"].includes(error.code);
}

/** How the call counts in the peer's statistics. A rejected task is a success, and a locally denied call is ignored. */
export function toCallResult({ failure }: Conclusion): CallResult | undefined {
  if (!failure || failure.code === "PEER_REJECTED") return "success";
  if (["NOT_PERMITTED", "SUPERSEDED", "DENIED"].includes(failure.code)) return undefined;
  return failure.code === "INVALID_OUTPUT" ? "violation" : "failure";
}

export const SUPERSEDED: PeerFailure = {
  code: "SUPERSEDED",
  problem: "was not asked, because the user has sent a new message",
};
