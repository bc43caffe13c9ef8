/** Implements `whenBusy`, for an agent whose conversations run one task at a time. */
import type { Agent } from "../../agent/agent.js";
import { A2AError } from "../../protocol/errors.js";
import type { TaskRecord } from "../../store/task-record.js";
import { findStartable, nextPlace } from "../../store/turn-queue.js";
import { nextTurn } from "../../store/turns.js";
import { dequeue, enqueue } from "../machine/queue.js";
import type { Transition } from "../machine/update.js";
import type { NodeContext } from "../options.js";
import { type ConversationTurn, conversationId, conversationKey } from "./turn.js";

export const takesTurns = ({ conversation }: Agent): boolean =>
  (conversation?.whenBusy ?? "concurrent") !== "concurrent";

/**
 * Returns a new task's turn number, and the transition to commit with it. If that commit has a write conflict, call this
 * again. Throws if the conversation is busy and the agent rejects tasks then.
 */
export async function takeTurn(
  engine: NodeContext,
  task: ConversationTurn,
): Promise<{ turn: number; join: Transition }> {
  const { agent, settings, store } = engine;
  const place = await nextPlace(store.database, conversationId(engine, task));
  if (place.busyWith !== undefined && agent.conversation?.whenBusy === "reject") {
    const problem = "The conversation is busy with another task. Wait for that task to end, or cancel it";
    const metadata = { cause: "CONVERSATION_BUSY", taskId: place.busyWith };
    throw new A2AError("UNSUPPORTED_OPERATION", problem, { metadata });
  }
  // Read after the place, so that the number is above those of all tasks with an earlier place.
  const turn = await nextTurn(store.database, conversationKey(engine, task));
  return { turn, join: (task, now) => enqueue(task, now, place, now + settings.deadlines.waiting) };
}

/** Starts the queued tasks whose turn has come, in the conversation of `task` or else in all of the agent's. */
export async function startQueued(engine: NodeContext, task?: TaskRecord): Promise<void> {
  const { agent, ledger, store } = engine;
  const startable = await findStartable(store.database, agent.name, task && conversationId(engine, task));
  await Promise.all(startable.map((known) => ledger.change(known, dequeue)));
}

/** Whether this version of a task may let a queued one start. A new one may itself be next, if the last has just ended. */
export function mayAdvanceQueue(agent: Agent, { outcome, paused, queuedUntil, version }: TaskRecord): boolean {
  if (agent.conversation?.whenBusy !== "queue") return false;
  return outcome !== undefined || paused !== undefined || (queuedUntil !== undefined && version === 1);
}
