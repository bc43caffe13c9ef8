/** The GetTask, CancelTask and SubscribeToTask operations. */
import { A2AError } from "../../protocol/errors.js";
import { OPERATIONS } from "../../protocol/operations.js";
import { isTerminal } from "../../protocol/states.js";
import type { CancelTaskRequest, GetTaskRequest, SubscribeToTaskRequest, Task } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { unsupported } from "../errors.js";
import { stop } from "../machine/ending.js";
import { andThen } from "../machine/step.js";
import { fromEvent, fromNow } from "../openings.js";
import type { Call } from "../service.js";
import { taskOf } from "../view.js";
import { waitFor } from "../wait-for.js";
import { noteShown, ownLog, ownTask, ownView } from "./own-task.js";

export async function getTask(engine: EngineContext, request: GetTaskRequest, { session }: Call): Promise<Task> {
  const { task, entries } = await ownLog(engine, session.owner, request);
  await engine.gate.permit(session, OPERATIONS.GetTask.action, task);
  if (task.asked?.unseen) await noteShown(engine, task);
  return taskOf(task, entries, request.historyLength, engine.files);
}

/** How long CancelTask waits for in-flight effects and compensations before it returns the task unfinished. */
const WIND_UP_MS = 2000;

export async function cancelTask(engine: EngineContext, { id }: CancelTaskRequest, { session }: Call): Promise<Task> {
  const { action } = OPERATIONS.CancelTask;
  const known = await ownTask(engine, session, id);
  await engine.gate.permit(session, action, known);
  const commit = await engine.runner.advance(known, (task, now) => {
    if (task.state === "TASK_STATE_CANCELED" || task.ending?.as === "canceled") return undefined;
    const stopped = stop(task, now, { as: "canceled" });
    if (stopped) return andThen({ task, audit: [{ action, by: session, task: task.id }] }, stopped);
    const problem = task.outcome ? `has already ended as ${task.state}` : "is already ending";
    throw new A2AError("TASK_NOT_CANCELABLE", `The task ${problem}`, { metadata: { taskId: task.id } });
  });
  const until = ({ state, paused }: TaskRecord) => isTerminal(state) || !!paused;
  await waitFor(engine.watchers, commit.task, { until, atMost: WIND_UP_MS });
  return ownView(engine, known);
}

export async function subscribeToTask(engine: EngineContext, request: SubscribeToTaskRequest, call: Call) {
  const { gate, store, streams } = engine;
  const { session, lastEventId } = call;
  const task = await ownTask(engine, session, request.id);
  await gate.permit(session, OPERATIONS.SubscribeToTask.action, task);
  if (task.outcome && lastEventId === undefined) {
    const problem = `The task has ended as ${task.state}. Get it, or send Last-Event-ID for the events that were missed`;
    throw unsupported(task, problem);
  }
  return streams.reserve(session, async () => {
    const start = lastEventId === undefined ? fromNow(store, task) : fromEvent(store, task, lastEventId);
    return streams.follow(session, await start, isTerminal);
  });
}
