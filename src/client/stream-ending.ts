/** Interprets streams that do not end as the A2A specification requires. */
import { isInterrupted, isTerminal } from "../protocol/states.js";
import type { Message, Task, TaskStatus } from "../protocol/types.js";
import type { ClientError } from "./errors.js";

/**
 * Whether an agent refused a message only because it was to be streamed, so that it can safely be sent the plain way.
 * A handler that has begun its work can also answer UNSUPPORTED_OPERATION, so that code alone is not enough.
 */
export function isStreamRefusal({ code, delivery, message }: ClientError): boolean {
  if (delivery !== "refused") return false;
  if (code === "UNSUPPORTED_OPERATION") return /stream/i.test(message);
  return code === "METHOD_NOT_FOUND" || code === "NOT_FOUND";
}

/** These errors end a stream, but do not mean that its task failed. */
const STREAM_ONLY_ERRORS: ClientError["code"][] = ["UNAUTHENTICATED", "PERMISSION_DENIED"];

/** Converts an agent's error to a FAILED status. Returns undefined if the error is not about the task's work. */
export function failedStatus({ id: taskId, contextId }: Task, error: ClientError): TaskStatus | undefined {
  if (!error.fromAgent || STREAM_ONLY_ERRORS.includes(error.code)) return undefined;
  const parts = [{ text: error.message }];
  const message: Message = { messageId: `${taskId}.error`, contextId, taskId, role: "ROLE_AGENT", parts };
  return { state: "TASK_STATE_FAILED", message };
}

/**
 * The status that a stream implies by ending with a Message or with the agent's error. The official SDKs treat either
 * as the end of the work, but do not update the stored task. A proxy can also end a stream while the work continues, so
 * the status is accepted only once the stored task has stayed the same for several polls.
 */
export class ImpliedStatus {
  readonly status: TaskStatus;
  #pollsLeft: number;
  #stored: string | undefined;

  private constructor(status: TaskStatus, polls: number) {
    this.status = status;
    this.#pollsLeft = polls;
  }

  /** A final Message implies COMPLETED, unless the task was waiting for input. Then the task keeps waiting. */
  static fromMessage({ status: { state } }: Task, message: Message | undefined): ImpliedStatus | undefined {
    return message && new ImpliedStatus({ state: isInterrupted(state) ? state : "TASK_STATE_COMPLETED", message }, 3);
  }

  static fromError(task: Task, error: ClientError): ImpliedStatus | undefined {
    const status = error.transient ? undefined : failedStatus(task, error);
    return status && new ImpliedStatus(status, 6);
  }

  /** Compares the implied status with the latest poll. `stored` is undefined if the agent returned no task. */
  check(stored: Task | undefined): "confirmed" | "undecided" | "superseded" {
    if (!stored) return "confirmed";
    const { state } = stored.status;
    if (isTerminal(state) || (isInterrupted(state) && this.status.state === "TASK_STATE_COMPLETED"))
      return "superseded";
    const json = JSON.stringify(stored);
    this.#stored ??= json;
    if (json !== this.#stored) return "superseded";
    return --this.#pollsLeft > 0 ? "undecided" : "confirmed";
  }
}
