import { applyArtifactUpdate } from "../protocol/artifacts.js";
import type { StreamResponse, Task } from "../protocol/types.js";
import { invalidAnswer } from "./responses.js";

/** Applies an event to a task and returns the result. It may modify `current`, but never modifies the event. */
export function fold(current: Task | undefined, event: StreamResponse): Task | undefined {
  const { task, statusUpdate, artifactUpdate } = event;
  if (task) return { ...task, artifacts: (task.artifacts ?? []).map((it) => ({ ...it, parts: [...it.parts] })) };
  const update = statusUpdate ?? artifactUpdate;
  if (!update) return current;

  // Some agents open a stream with an update, and send no Task.
  const next = current ?? { id: update.taskId, contextId: update.contextId, status: { state: "TASK_STATE_WORKING" } };
  if (statusUpdate) {
    next.status = statusUpdate.status;
    if (statusUpdate.metadata) next.metadata = { ...next.metadata, ...statusUpdate.metadata };
  }
  if (artifactUpdate) {
    next.artifacts ??= [];
    try {
      applyArtifactUpdate(next.artifacts, artifactUpdate);
    } catch {
      throw invalidAnswer("the chunks of a data part do not form valid JSON");
    }
  }
  return next;
}
