/** A webhook is added or removed in a versioned change to its task, so it cannot miss a concurrent event. */
import type { Step } from "../engine/machine/step.js";
import { A2AError } from "../protocol/errors.js";
import { newId } from "../store/ids.js";
import type { TaskRecord } from "../store/task-record.js";
import { beginning } from "./feed.js";
import { addWebhook, removeWebhook, replaceWebhook, type WebhookRow } from "./webhook-rows.js";

export type Configuration = Pick<WebhookRow, "slot" | "destination" | "sealed" | "node" | "due_at">;

const withSlots = (task: TaskRecord, slots: readonly string[]): TaskRecord => ({
  ...task,
  webhooks: slots.length > 0 ? slots : undefined,
});

/** Adds a configuration, or replaces the one in its slot. */
export function configure(task: TaskRecord, configuration: Configuration, limit: number): Step {
  const { id: task_id, agent, principal, webhooks: slots = [] } = task;
  const { slot, destination, sealed, node, due_at } = configuration;
  if (slots.includes(slot)) return { task, changes: [replaceWebhook({ task_id, slot, destination, sealed })] };
  if (slots.length >= limit) {
    const problem = `A task may have ${limit} push configurations (push.perTask). Delete one, or replace it by its id`;
    throw new A2AError("INVALID_PARAMS", problem);
  }
  const { opening, position } = beginning(task);
  const row = addWebhook({
    task_id,
    slot,
    serial: newId(),
    version: 1,
    node,
    due_at,
    delivered: 0,
    position,
    failures: 0,
    failing_since: null,
    problem: null,
    dead_at: null,
    opening,
    agent,
    tenant: principal.caller.tenant,
    owner: principal.owner,
    destination,
    sealed,
  });
  return { task: withSlots(task, [...slots, slot]), changes: [row] };
}

export function unconfigure(task: TaskRecord, slot: string): Step | undefined {
  const { webhooks: slots = [] } = task;
  const rest = slots.filter((other) => other !== slot);
  return rest.length < slots.length
    ? { task: withSlots(task, rest), changes: [removeWebhook(task.id, slot)] }
    : undefined;
}
