/** Transitions for a task that must wait for the earlier tasks of its conversation. */
import type { TaskRecord } from "../../store/task-record.js";
import { markDequeued, type QueuePlace, takePlace } from "../../store/turn-queue.js";
import { revised } from "./revise.js";
import { type TaskUpdate, withStatus } from "./update.js";

/** Gives a new task its place. If the conversation is busy, the task is queued, and fails unless it starts by `until`. */
export function enqueue(task: TaskRecord, now: number, place: QueuePlace, until: number): TaskUpdate {
  const changes = [takePlace(task.id, place)];
  if (place.busyWith === undefined) return { task, changes };
  const queued = revised(task, { queuedUntil: until, dueAt: Math.min(until, task.deadline ?? until) });
  const text = "The task is queued until the earlier tasks of its conversation have ended";
  return { ...withStatus(queued, now, { state: "TASK_STATE_SUBMITTED", text }), changes };
}

/** Makes a queued task due. */
export function dequeue(task: TaskRecord, now: number): TaskUpdate | undefined {
  if (task.queuedUntil === undefined) return undefined;
  const dueAt = task.paused ? task.dueAt : now;
  return { task: revised(task, { queuedUntil: undefined, dueAt }), changes: [markDequeued(task.id)] };
}
