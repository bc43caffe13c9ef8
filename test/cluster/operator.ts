/** What people do after a restore with the tasks that it touched, and what must hold for those tasks. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { isTerminal } from "legate/client";
import { checkRewoundEffects } from "./checker.js";
import { digestOf } from "./compare.js";
import { checkStreams } from "./streams.js";

/** Waits until the restore has been noticed, and then sees each task to its end. Returns their summaries. */
export async function resolveRestore(touched, { since, callers, world, fault }) {
  for (const operator = callers[0].operator(); ; await sleep(100)) {
    const { restore } = JSON.parse((await operator.http("GET", "_legate/overview")).body);
    if (Date.parse(restore?.markedAt) >= since) break;
  }
  const earliest = Math.min(since, ...touched.map(({ began }) => began));
  const found = await Promise.all(callers.map((caller) => findTasks(caller, earliest)));
  const ids = new Map(found.flat());

  async function resolve({ plan, began, acknowledgedAt, told }) {
    const { caller, name } = plan;
    const effects = () => world.effectsOf(name);
    const people = { owner: caller.owner(), approver: caller.approver(), operator: caller.operator() };
    try {
      if (ids.has(name))
        return [{ plan, began, ...(await finishRestored(plan, ids.get(name), { ...people, effects, told, since })) }];
      assert(!(acknowledgedAt < since), "it was acknowledged before the copy was made, and is not in it");
      return [{ plan, began, afterRestore: "lost", unanswered: !acknowledgedAt }];
    } catch (error) {
      fault(`${plan.skill} ${name}, after a restore: ${error.message}`);
      return [];
    }
  }
  return (await Promise.all(touched.map(resolve))).flat();
}

/** The plan's name and the id of each task of a caller that has changed since a time. */
async function findTasks(caller, since) {
  const ids = [];
  const request = { pageSize: 100, statusTimestampAfter: new Date(since).toISOString() };
  let pageToken;
  do {
    const page = await caller.owner().call("ListTasks", { ...request, pageToken });
    for (const { id, history } of page.tasks) ids.push([history[0].messageId, id]);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return ids;
}

/**
 * Brings a task of the restored store to its end: its owner answers again, its approver decides as before, and an
 * operator resolves each pause. Returns its summary, as `checkTask` does.
 */
async function finishRestored(plan, id, { owner, approver, operator, effects, told, since }) {
  let afterRestore = "ended without an operator";
  for (; ; await sleep(100)) {
    const task = await owner.call("GetTask", { id });
    const { outcome, effects: evidence = [], approval, paused } = task.metadata?.legate ?? {};
    if (isTerminal(task.status.state)) {
      const ended = Date.parse(task.status.timestamp);
      const summary = { id, outcome, evidence, status: task.status, ended, digest: digestOf(task), afterRestore };
      checkRewoundEffects(plan, summary, effects());
      return { ...summary, replays: await checkStreams(plan, task, told, { owner, keptUntil: since }) };
    }
    if (paused) {
      assert.equal(paused.reason, "restored");
      const known = evidence.filter(({ status }) => status === "happened").map(({ name }) => name);
      const action = effects().every((name) => known.includes(name)) ? "resume" : "abandon";
      afterRestore = { resume: "resumed", abandon: "abandoned" }[action];
      await post(operator, `_legate/tasks/${id}/${action}`, 409);
    } else if (approval) await post(approver, `_legate/approvals/${approval.id}/${plan.decision}`, 404);
    else if (task.status.state === "TASK_STATE_INPUT_REQUIRED") {
      const message = { messageId: `${plan.name} answer`, taskId: id, role: "ROLE_USER", parts: [{ text: plan.name }] };
      await owner.call("SendMessage", { message, configuration: { returnImmediately: true } });
    }
  }
}

/** `whenDone` is the status of a request that is repeated because its answer was lost. */
async function post(person, path, whenDone) {
  const { status, body } = await person.http("POST", path);
  assert(status < 300 || status === whenDone, `${path} got ${status}: ${body}`);
}
