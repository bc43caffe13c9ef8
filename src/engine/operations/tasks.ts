import { A2AError } from "../../protocol/errors.js";
import { OPERATIONS } from "../../protocol/operations.js";
import { isTerminal } from "../../protocol/states.js";
import type { CancelTaskRequest, GetTaskRequest, SubscribeToTaskRequest, Task } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { unsupportedOperation } from "../errors.js";
import { stop } from "../machine/ending.js";
import { andThen } from "../machine/update.js";
import type { CallContext } from "../service.js";
import { startAfter, startNow } from "../watch/stream-start.js";
import { waitFor } from "../watch/wait-for.js";
import { toWireTask } from "../wire-task.js";
import { readOwnedLog, readOwnedTask, readOwnedWireTask, recordQuestionSeen } from "./owned-task.js";

export async function getTask(engine: EngineContext, request: GetTaskRequest, { session }: CallContext): Promise<Task> {
  const { task, entries } = await readOwnedLog(engine, session.owner, request);
  await engine.gate.permit(session, OPERATIONS.GetTask.action, task);
  if (task.asked?.unseen) await recordQuestionSeen(engine, task);
  return toWireTask(task, entries, request.historyLength, engine.files);
}

/** How long CancelTask waits for in-flight effects and compensations before it returns the task unfinished. */
const CANCEL_WAIT_MS = 2000;

export async function cancelTask(
  engine: EngineContext,
  { id }: CancelTaskRequest,
  { session }: CallContext,
): Promise<Task> {
  const { action } = OPERATIONS.CancelTask;
  const known = await readOwnedTask(engine, session, id);
  await engine.gate.permit(session, action, known);
  const commit = await engine.runner.advance(known, (task, now) => {
    if (task.state === "TASK_STATE_CANCELED" || task.ending?.as === "canceled") return undefined;
    const stopped = stop(task, now, { as: "canceled" });
    if (stopped) return andThen({ task, audit: [{ action, by: session, task: task.id }] }, stopped);
    const problem = task.outcome ? `has already ended as ${task.state}` : "is already ending";
    throw new A2AError("TASK_NOT_CANCELABLE", `The task ${problem}`, { metadata: { taskId: task.id } });
  });
  const until = ({ state, paused }: TaskRecord) => isTerminal(state) || !!paused;
  await waitFor(engine.watchers, commit.task, { until, timeoutMs: CANCEL_WAIT_MS });
  return readOwnedWireTask(engine, known);
}

export async function subscribeToTask(engine: EngineContext, request: SubscribeToTaskRequest, call: CallContext) {
  const { gate, store, streams } = engine;
  const { session, lastEventId } = call;
  const task = await readOwnedTask(engine, session, request.id);
  await gate.permit(session, OPERATIONS.SubscribeToTask.action, task);
  if (task.outcome && lastEventId === undefined) {
    const problem = `The task has ended as ${task.state}. Get it, or send Last-Event-ID for the events that were missed`;
    throw unsupportedOperation(task, problem);
  }
  return streams.reserve(session, async () => {
    const start = lastEventId === undefined ? startNow(store, task) : startAfter(store, task, lastEventId);
    return streams.follow(session, await start, isTerminal);
  });
}
