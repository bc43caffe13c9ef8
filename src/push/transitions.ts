/** A webhook is added or removed in a versioned change to its task, so it cannot miss a concurrent event. */
import type { TaskUpdate } from "../engine/machine/update.js";
import { A2AError } from "../protocol/errors.js";
import { newId } from "../store/ids.js";
import type { TaskRecord } from "../store/task-record.js";
import { initialCursor } from "./feed.js";
import { addWebhook, removeWebhook, replaceWebhook, type WebhookRow } from "./webhook-rows.js";

export type WebhookRegistration = Pick<WebhookRow, "slot" | "destination" | "sealed" | "node" | "due_at">;

const withSlots = (task: TaskRecord, slots: readonly string[]): TaskRecord => ({
  ...task,
  webhooks: slots.length > 0 ? slots : undefined,
});

/** Adds a configuration, or replaces the one in its slot. */
export function configure(task: TaskRecord, configuration: WebhookRegistration, limit: number): TaskUpdate {
  const { id: task_id, agent, principal, webhooks: slots = [] } = task;
  const { slot } = configuration;
  if (slots.includes(slot)) return { task, changes: [replaceWebhook({ task_id, ...configuration })] };
  if (slots.length >= limit) {
    const problem = `A task may have ${limit} push configurations (push.perTask). Delete one, or replace it by its id`;
    throw new A2AError("INVALID_PARAMS", problem);
  }
  const row = addWebhook({
    ...configuration,
    ...initialCursor(task),
    task_id,
    serial: newId(),
    version: 1,
    delivered: 0,
    failures: 0,
    failing_since: null,
    problem: null,
    dead_at: null,
    agent,
    tenant: principal.caller.tenant,
    owner: principal.owner,
  });
  return { task: withSlots(task, [...slots, slot]), changes: [row] };
}

export function unconfigure(task: TaskRecord, slot: string): TaskUpdate | undefined {
  const { webhooks: slots = [] } = task;
  const rest = slots.filter((other) => other !== slot);
  return rest.length < slots.length
    ? { task: withSlots(task, rest), changes: [removeWebhook(task.id, slot)] }
    : undefined;
}
