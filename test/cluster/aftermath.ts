/** The checks that follow a run: every task once more, each caller's list, the audit log, and each process's log. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { MAIN } from "../support/process.js";
import { checkEffects, checkRewoundEffects, checkSettled } from "./checker.js";
import { BRIEF } from "./cluster.js";
import { digestOf } from "./compare.js";
import { checkReplays } from "./streams.js";

/** How long past its period a task may wait for a sweep that faults keep cutting short. */
const SWEEP_SLACK_MS = 120_000;
/** How long a node may take to notice trouble. */
const NOTICE_MS = 5000;
const RESTORES = ["restored backup", "stale failover"];
const AFTER_RESTORE =
  /^The store went back in time|^the store is unavailable: it (cannot be written to|has failed over)/;
const NOT_SENT_AGAIN = /^The server stopped while the agent had the message/;
const [WARN, ERROR] = [40, 50];

/** Stops the cluster on the way. `outages` are the times of the faults that were made. */
export async function checkAftermath(cluster, { callers, tasks }, { outages, fault }) {
  const about = ({ plan }, text) => fault(`${plan.skill} ${plan.name}: ${text}`);
  await pLimit(8).map(tasks, (task) => checkAgain(task, cluster).catch((error) => about(task, error.message)));
  for (const caller of callers) {
    const own = tasks.filter(({ plan }) => plan.caller === caller);
    await checkList(caller, own, fault);
  }
  await cluster.stop();

  const audit = promisify(execFile)(process.execPath, [MAIN, "audit", "verify"], { cwd: cluster.nodes[0].folder });
  await audit.catch((error) => fault(`the audit log does not verify: ${error.stdout}${error.stderr}`));

  const unknown = new Set(
    tasks.filter(({ outcome, settlement }) => outcome === "unknown" || settlement).map(({ id }) => id),
  );
  const diverged = new Set(tasks.filter(({ plan }) => plan.pauses).map(({ id }) => id));
  const during = (kinds, time) =>
    outages.some(({ kind, from, to }) => kinds.includes(kind) && from <= time && time <= to + NOTICE_MS);
  /** Some errors are reports to an operator, and each must be true. */
  function isTrueReport({ msg, task, time, reason, err }, warnings) {
    if (msg === "the store is unavailable: it cannot be reached") {
      // A node that is paused, or gets no processor time, finds that its queries have timed out.
      const stalled = warnings.some((warning) => warning.blockedMs && Math.abs(warning.time - time) <= NOTICE_MS);
      return stalled || during(["database crash", "dropped connections", ...RESTORES], time);
    }
    if (reason === "diverged") return diverged.has(task);
    if (/^the outcome of .* is unknown$/.test(msg) || NOT_SENT_AGAIN.test(err?.message))
      return unknown.has(task) || during(RESTORES, time);
    return (reason === "restored" || AFTER_RESTORE.test(msg)) && during(RESTORES, time);
  }
  const warnings = cluster.lives.flatMap((life) => checkLife(life, isTrueReport, fault));
  // A busy machine can cost a node its lease. The node then warns, and that counts as an outage too.
  const troubles = [...outages, ...warnings.map(({ time }) => ({ from: time - NOTICE_MS, to: time }))];
  const settledLate = new Set(
    warnings.filter(({ msg }) => msg.endsWith("its result was kept")).map(({ task }) => task),
  );
  for (const task of tasks) {
    if (task.sweptAsUnknown && !settledLate.has(task.id)) about(task, "an acknowledged task was lost");
    if (task.outcome !== "unknown" || task.plan.cancelAfter !== undefined) continue;
    if (!troubles.some(({ from, to }) => from <= task.ended && task.began <= to)) about(task, "unknown, with no fault");
  }
  return { warnings };
}

const mayBeSwept = ({ plan, ended }) => plan.caller.tenant === BRIEF.tenant && Date.now() >= ended + BRIEF.keptMs;

async function checkAgain(task, cluster) {
  const { plan, id, outcome } = task;
  (task.afterRestore ? checkRewoundEffects : checkEffects)(plan, task, cluster.world.effectsOf(plan.name));
  if (task.afterRestore === "lost") return;
  const stored = await plan.caller
    .owner()
    .call("GetTask", { id })
    .catch((error) => (error.code === "TASK_NOT_FOUND" ? undefined : Promise.reject(error)));
  const expires = outcome !== "unknown" && mayBeSwept(task);
  // Only the logs can show whether it was settled first.
  task.sweptAsUnknown = !stored && outcome === "unknown" && mayBeSwept(task);
  if (!stored && !expires && !task.sweptAsUnknown) throw new Error("an acknowledged task was lost");
  if (stored && digestOf(stored) !== task.digest) {
    if (outcome !== "unknown") throw new Error(`it changed after its end: ${JSON.stringify(stored)}`);
    checkSettled(task, stored, cluster.world.effectsOf(plan.name));
  }
  // A sweep may take the task at any moment.
  if (stored) await checkReplays(task, plan.caller.owner()).catch((error) => mayBeSwept(task) || Promise.reject(error));
  if (stored && expires && Date.now() > task.ended + BRIEF.keptMs + SWEEP_SLACK_MS) throw new Error("it was not swept");
}

async function checkList(caller, own, fault) {
  const unlisted = new Map(own.filter(({ id }) => id).map((task) => [task.id, task]));
  // A send that had no answer when a restore began may be stored after its task was counted as lost.
  const unanswered = new Set(own.filter((task) => task.unanswered).map(({ plan }) => plan.name));
  let pageToken;
  do {
    const page = await caller.owner().call("ListTasks", { pageSize: 100, historyLength: 0, pageToken });
    for (const { id, status } of page.tasks) {
      if (unlisted.delete(id)) continue;
      const { history } = await caller.owner().call("GetTask", { id });
      if (!unanswered.delete(history[0].messageId))
        fault(`${caller.name} lists a task that passed no check: ${id}, ${status.state}`);
    }
    pageToken = page.nextPageToken;
  } while (pageToken);
  for (const task of unlisted.values()) if (!mayBeSwept(task)) fault(`${caller.name} does not list ${task.plan.name}`);
}

/** A process ends only when it is told to, and logs only JSON, with no error of its own. Gives its warnings. */
function checkLife({ sent, code, signal, stderr }, isTrueReport, fault) {
  const asTold = { SIGKILL: signal === "SIGKILL", SIGTERM: code === 0 }[sent];
  if (!asTold) fault(`a process ended with ${signal ?? code} after ${sent ?? "no signal"}`);
  // What follows the last newline was cut off by the kill.
  const lines = stderr.split("\n").slice(0, -1);
  const entries = lines.map((line) => (line.startsWith("{") ? JSON.parse(line) : { level: ERROR }));
  const warnings = entries.filter(({ level }) => level === WARN);
  for (const [at, entry] of entries.entries())
    if (entry.level >= ERROR && !isTrueReport(entry, warnings)) fault(`a process logged: ${lines[at]}`);
  return warnings;
}
