/** Builds the tree of a task's delegations, descending into peers' tasks that are in the same store and tenant. */
import type { Outcome } from "../agent/effect.js";
import type { DelegationEnd } from "../engine/delegation/record.js";
import { type EffectState, isEffectSlot } from "../engine/machine/slots.js";
import type { TaskState } from "../protocol/types.js";
import type { Store } from "../store/store.js";
import { type JournalListing, readCalls } from "../store/timeline.js";

export interface DelegationNode {
  name: string;
  peer: string;
  status: EffectState["status"];
  failed: boolean;
  /** The id of the peer's task. */
  taskId?: string | undefined;
  local?: { agent: string; skill: string; state: TaskState; outcome?: Outcome | undefined } | undefined;
  delegations: DelegationNode[];
}

/** A peer can report any task id, so the walk is bounded and visits no task twice. */
const MAX_TASKS = 32;

type DelegationRecord = EffectState & {
  at: number;
  delegation: NonNullable<EffectState["delegation"]>;
  result?: DelegationEnd;
};

export function readDelegations(journal: JournalListing): DelegationRecord[] {
  return journal.flatMap(({ slot, at, value }) => {
    const state = isEffectSlot(slot) ? (value as DelegationRecord | undefined) : undefined;
    return state?.delegation ? { ...state, at } : [];
  });
}

const toNodes = (journal: JournalListing): DelegationNode[] =>
  readDelegations(journal).map(({ name, status, delegation: { peer, task }, result }) => ({
    name,
    peer,
    status,
    failed: result?.failure !== undefined,
    taskId: task,
    delegations: [],
  }));

export async function buildDelegationTree(
  store: Store,
  root: { id: string; tenant: string },
  journal: JournalListing,
): Promise<DelegationNode[]> {
  const tree = toNodes(journal);
  const seen = new Set([root.id]);
  const queue = [...tree];
  for (const node of queue) {
    if (!node.taskId || seen.has(node.taskId) || seen.size > MAX_TASKS) continue;
    seen.add(node.taskId);
    const task = await store.log.record(node.taskId);
    if (task?.principal.caller.tenant !== root.tenant) continue;
    const { agent, skill, state, outcome } = task;
    node.local = { agent, skill, state, outcome };
    node.delegations = toNodes((await readCalls(store.database, task, isEffectSlot)).journal);
    queue.push(...node.delegations);
  }
  return tree;
}
