/** The work that a task gave to peers. Where a peer's task is in this store and tenant, the tree goes on through it. */
import type { Outcome } from "../../agent/effect.js";
import type { EffectState } from "../../engine/machine/effects.js";
import type { TaskState } from "../../protocol/types.js";
import type { Store } from "../../store/store.js";
import { type Journal, readCalls } from "../../store/task-history.js";

export interface Delegated {
  name: string;
  peer: string;
  status: EffectState["status"];
  failed: boolean;
  /** The peer's id for it. */
  taskId?: string | undefined;
  local?: { agent: string; skill: string; state: TaskState; outcome?: Outcome | undefined } | undefined;
  delegations: Delegated[];
}

/** A peer names its own task, so it could name any: the walk is bounded, and enters no task twice. */
const MAX_TASKS = 32;

type State = EffectState & { delegation?: { peer: string; task?: string }; result?: { failure?: unknown } };

export function delegationsIn(journal: Journal): Delegated[] {
  return journal.flatMap(({ slot, value }) => {
    const state = slot.startsWith("effect:") ? (value as State | undefined) : undefined;
    if (!state?.delegation) return [];
    const { name, status, delegation, result } = state;
    const failed = result?.failure !== undefined;
    return { name, peer: delegation.peer, status, failed, taskId: delegation.task, delegations: [] };
  });
}

export async function delegationTree(
  store: Store,
  root: { id: string; tenant: string },
  journal: Journal,
): Promise<Delegated[]> {
  const tree = delegationsIn(journal);
  const seen = new Set([root.id]);
  const queue = [...tree];
  for (const node of queue) {
    if (!node.taskId || seen.has(node.taskId) || seen.size > MAX_TASKS) continue;
    seen.add(node.taskId);
    const task = await store.log.record(node.taskId);
    if (task?.principal.caller.tenant !== root.tenant) continue;
    const { agent, skill, state, outcome } = task;
    node.local = { agent, skill, state, outcome };
    node.delegations = delegationsIn((await readCalls(store.database, task)).journal);
    queue.push(...node.delegations);
  }
  return tree;
}
