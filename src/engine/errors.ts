import { A2AError } from "../protocol/errors.js";
import { newId } from "../store/ids.js";

/** Also used for another caller's task, so that its existence is not revealed. */
export const taskNotFound = (): A2AError => new A2AError("TASK_NOT_FOUND", "There is no such task for this caller");

/** Whether an error is temporary, such as an outage of the store, so that the same write is worth retrying. */
export const isUnavailable = (error: unknown): boolean => error instanceof A2AError && error.code === "UNAVAILABLE";

/** The task cannot take this request in its current state. */
export const unsupportedOperation = ({ id }: { id: string }, message: string): A2AError =>
  new A2AError("UNSUPPORTED_OPERATION", message, { metadata: { taskId: id } });

export function drainingError(): A2AError {
  const message = "This node is shutting down. Send the same request again, or subscribe to the task";
  return new A2AError("UNAVAILABLE", message, { headers: { "retry-after": "1" } });
}

/** A `reply` skill threw. The error is stored under `errorId`, and only that id is shown to the caller. */
export class ReplyFailure extends Error {
  readonly errorId = newId();

  constructor(
    readonly skill: string,
    cause: unknown,
  ) {
    super(`The reply of the skill ${skill} failed`, { cause });
  }
}
