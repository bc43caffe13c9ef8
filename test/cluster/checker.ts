/** Holds one task against what its caller was told, and against what happened in the world. A mismatch is thrown. */
import assert from "node:assert/strict";
import { vi } from "vitest";
import { textOf } from "../support/rest.js";
import { stateOf } from "./caller.js";
import { digestOf, same, settled } from "./compare.js";
import { checkStreams } from "./streams.js";

/** The effects of a task that completes. The gateway's is the message that it sends upstream. */
const EFFECTS = {
  pay: ["first", "second"],
  post: ["post"],
  once: ["once"],
  erase: ["erase"],
  relay: ["once"],
  order: ["charge"],
  submit: ["message 1"],
};
const effectsOf = (plan) => plan.effects ?? EFFECTS[plan.skill] ?? [];
const DELIVERY_MS = 90_000;

/** Checks a task that has just ended. Gives the summary from which it is checked again after the run. */
export async function checkTask(plan, told, { owner, webhook, effects }) {
  const [id] = told.ids;
  const [{ events }] = told.readers;
  same([...new Set(told.ids)], [id], "a repeated send made another task");
  const task = await owner.call("GetTask", { id });
  same(task.status, events.at(-1).event.statusUpdate.status, "the terminal state changed");
  const replays = await checkStreams(plan, task, told, { owner });

  const { outcome, effects: evidence = [], settlement } = task.metadata.legate;
  const summary = {
    id,
    outcome,
    evidence,
    settlement,
    status: task.status,
    ended: Date.parse(task.status.timestamp),
    digest: digestOf(task),
    replays,
  };
  checkOutcome(plan, task, told);
  checkEffects(plan, summary, effects());
  checkPauses(plan, events);
  if (outcome === "completed" && !plan.tokens) await checkOutput(plan, task, owner);
  if (webhook) await checkWebhook(webhook.received, events);
  if (plan.lists) {
    const { tasks } = await owner.call("ListTasks", { contextId: task.contextId });
    const states = (list) => list.map(({ id, status }) => ({ id, status }));
    same(states(tasks), states([task]), "its context lists other tasks");
  }
  return summary;
}

/** A task pauses only if it meets an unsafe deploy, and then it must. */
function checkPauses({ pauses }, events) {
  const reasons = events.flatMap(({ event }) => event.statusUpdate?.metadata?.legate?.paused?.reason ?? []);
  const waited = events.some((kept) => stateOf(kept) === "TASK_STATE_INPUT_REQUIRED");
  same([...new Set(reasons)], pauses && waited ? ["diverged"] : [], "the reasons for which it paused are wrong");
}

/** A task may end in another way than `completed` only for a reason. */
function checkOutcome({ skill, cancelAfter, decision }, task, told) {
  const { outcome, settlement } = task.metadata.legate;
  const said = task.status.message ? textOf(task.status.message) : "";
  const denied = skill === "erase" && decision === "deny";
  const hasReason = {
    completed: !denied && !told.canceled,
    rejected: denied,
    canceled: cancelAfter !== undefined,
    unknown: skill in EFFECTS && !denied,
    failed_before_effect: said === "Too late",
    // An effect's result that arrives late settles an outcome that was unknown.
    failed_after_effect: said === "Too late" || settlement !== undefined,
  };
  assert(hasReason[outcome], `it ended as ${outcome} for no reason: ${said}`);
}

/**
 * A task that ended as `unknown` may change in one way: a late result is recorded, truthfully, under the same status.
 * That settles it, unless it was abandoned after a restore, which may have forgotten later effects.
 */
export function checkSettled({ plan, status, afterRestore, evidence: before }, stored, real) {
  const { outcome, effects: evidence, settlement } = stored.metadata.legate;
  if (afterRestore === "abandoned") {
    same([stored.status, outcome, settlement], [status, "unknown", undefined], "it changed after its end");
    const happened = (effects) => effects.filter((effect) => effect.status === "happened").length;
    assert(happened(evidence) > happened(before), "it changed after its end, with no late result");
    return checkRewoundEffects(plan, { outcome, evidence }, real);
  }
  same([stored.status, settlement?.happened], [status, true], "it changed after its end");
  checkEffects(plan, { outcome, evidence }, real);
}

/** `real` is what the world saw, and `evidence` what the task reports. */
export function checkEffects(plan, { outcome, evidence }, real) {
  const all = effectsOf(plan);
  same(real, all.slice(0, outcome === "completed" ? undefined : real.length), `${outcome}, with the effects`);
  if (outcome === "rejected" || outcome === "failed_before_effect") same(real, [], `${outcome}, with the effects`);
  const unsure = evidence.filter(({ status }) => status === "unknown").map(({ name }) => name);
  const reported = evidence.filter(({ status }) => status === "happened").map(({ name }) => name);
  const sure = real.filter((name) => !unsure.includes(name));
  same(reported, sure, "the effects that it reports are not those that happened");
  same(outcome === "unknown", unsure.length > 0, `${outcome} does not agree with its evidence`);
}

/**
 * As `checkEffects`, for a task that a restore took back or lost. It may know less than the world does, but no effect
 * comes twice, and it denies none.
 */
export function checkRewoundEffects(plan, { outcome, evidence = [] }, real) {
  const all = effectsOf(plan);
  const ending = `${outcome ?? "lost"} after a restore, with the effects`;
  same(real, all.slice(0, outcome === "completed" ? undefined : real.length), ending);
  const reported = evidence.filter(({ status }) => status === "happened").map(({ name }) => name);
  same(reported, outcome === "unknown" || !outcome ? real.slice(0, reported.length) : real, `${ending} reported`);
}

async function checkOutput({ name, skill, endsOn }, { artifacts }, owner) {
  const named = (wanted) => artifacts.find(({ artifactId }) => artifactId === wanted);
  same(textOf(named("result")), name, "the result is wrong");
  if (endsOn) same(textOf(named("version")), endsOn, "it ended on the wrong version");
  if (skill !== "file") return;
  const { pathname, search } = new URL(named("file").parts[0].url);
  const { status, body } = await owner.http("GET", pathname + search);
  assert(body.equals(Buffer.alloc(2 ** 20 + 1, name)), `the file is wrong: status ${status}, ${body.length} bytes`);
}

/** Deliveries may go back and repeat, but never skip ahead. */
async function checkWebhook(received, events) {
  const last = events.at(-1).id;
  const delivered = () =>
    assert(
      received.some(({ id }) => id === last),
      `the webhook stopped at ${received.at(-1)?.id} of ${last}`,
    );
  await vi.waitFor(delivered, { timeout: DELIVERY_MS, interval: 100 });
  let highest = 0;
  for (const { id, event } of received) {
    assert(id <= highest + 1, `the webhook skipped from ${highest} to ${id}`);
    highest = Math.max(highest, id);
    if (id > 1) same(settled(event), settled(events[id - 2].event), "a delivery is not the stream's event");
  }
}
