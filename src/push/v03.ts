/** Delivery bodies for a webhook that an A2A 0.3 caller registered. Its receiver accepts only Tasks, not events. */
import { withFileLinks } from "../engine/files/links.js";
import { toWireTask } from "../engine/wire-task.js";
import { isInterrupted, isTerminal } from "../protocol/states.js";
import type { Task, TaskStatusUpdateEvent } from "../protocol/types.js";
import { writeEvent } from "../protocol/v03/write.js";
import type { TaskRecord } from "../store/task-record.js";
import type { PushContext } from "./context.js";
import { type EventPage, MAX_FOLDED_LOG_BYTES } from "./feed.js";

/**
 * Returns the body for the opening Task or a status update. Artifacts are included only once the task has ended or is
 * waiting for its caller, since sending them with every update would take quadratic time.
 */
export async function taskBody(
  { store, links }: PushContext,
  record: TaskRecord,
  { id, response }: EventPage["events"][number],
): Promise<string> {
  const isSettled = id === record.events && (isTerminal(record.state) || isInterrupted(record.state));
  const task =
    isSettled && record.logSize <= MAX_FOLDED_LOG_BYTES
      ? toWireTask(record, (await store.log.page(record.id, 0, record.logSize)).entries, 0)
      : (response.task ?? bareTask(response.statusUpdate as TaskStatusUpdateEvent));
  return JSON.stringify(writeEvent(withFileLinks({ task }, links)));
}

function bareTask({ taskId, contextId, status, metadata }: TaskStatusUpdateEvent): Task {
  return { id: taskId, contextId, status, metadata };
}
