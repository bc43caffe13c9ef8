/** Retries a failed task, as a new task that replays its journal and goes on from where it stopped. */

import { skillToRun } from "../../agent/versions.js";
import { QuotaHold } from "../../gate/quotas/allowance.js";
import { A2AError } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import type { Principal } from "../../store/audit-record.js";
import { moveClaim, putLatestRetry } from "../../store/claims.js";
import type { Change } from "../../store/database.js";
import { listKeptFiles, moveFiles } from "../../store/files.js";
import { dropFlag, findUncompensated } from "../../store/flags.js";
import { newId } from "../../store/ids.js";
import { readJournal } from "../../store/journal.js";
import { latestRestore } from "../../store/restore/restores.js";
import type { TaskRecord } from "../../store/task-record.js";
import { appendLog, putTask } from "../../store/task-rows.js";
import type { EngineContext } from "../context.js";
import { takesTurns, takeTurn } from "../conversation/queue.js";
import { WriteConflict } from "../ledger.js";
import { revised } from "../machine/revise.js";
import { andThen } from "../machine/update.js";
import { readStoredInput } from "../values/validated.js";
import { effectsIn, type JournalEntries, keptJournal } from "./kept-journal.js";
import { createRetry } from "./new-task.js";
import { type FailedTask, refusalByHistory, refusalByRecord } from "./refusals.js";

export interface RetryResult {
  /** The new task. Absent after a dry run. */
  id?: string;
  /** The names of the effects that have happened, and are not repeated. */
  kept: string[];
}

const CHANGED = "it changed meanwhile. Look at it again";

const refuse = (reason: string) => new A2AError("CONFLICT", `The task cannot be retried: ${reason}`);

/** Rewords an error that was written for the task's owner, so that the operator does not take it for their own. */
function asRefusal(error: unknown): never {
  if (!(error instanceof A2AError) || error.code === "UNAVAILABLE") throw error;
  throw refuse(`its owner would be refused. ${error.message}`);
}

/** Throws CONFLICT, with the reason, if the task cannot be retried. A dry run makes every check but the quotas. */
export function retryTask(
  engine: EngineContext,
  known: TaskRecord,
  { by, dryRun = false }: { by: Principal; dryRun?: boolean | undefined },
): Promise<RetryResult> {
  const hold = dryRun ? undefined : new QuotaHold();
  return checkAndRetry(engine, known, by, hold).finally(() => hold?.release());
}

/** Without `hold`, it only checks. */
async function checkAndRetry(engine: EngineContext, known: TaskRecord, by: Principal, hold: QuotaHold | undefined) {
  const { clock, ledger, scheduler, store } = engine;
  const early = refusalByRecord(known, clock.now());
  if (early) throw refuse(early);
  const failed = await readFailedTask(engine, known);
  const ending = failed.entries.flatMap((entry) => ("failure" in entry && entry.failure.ending) || []).at(-1);
  const journal = keptJournal(known, failed.journal, ending);
  const reason = refusalByHistory(failed, journal) ?? (await askGate(engine, known, hold));
  if (reason) throw refuse(reason);
  const kept = effectsIn(journal).flatMap(({ name, status, harmless }) =>
    status === "happened" && !harmless ? name : [],
  );
  if (!hold) return { kept };

  const id = newId();
  const { join } = takesTurns(engine.agent) ? await takeTurn(engine, known).catch(asRefusal) : {};
  const { id: restore = 0 } = (await latestRestore(store.database)) ?? {};
  const restoredAt = restore >= known.updatedAt ? restore : undefined;
  // The new task is inserted by a write to the failed one, so that of two concurrent retries only one is stored.
  await ledger
    .change(known, (task, now) => {
      // The version does not change between transitions that share a commit.
      if (task.retriedAs || task.version !== known.version) throw refuse(refusalByRecord(task, now) ?? CHANGED);
      const created = createRetry(failed, { id, now, kept: journal, restoredAt });
      const { task: retry, entries = [], changes = [] } = andThen(created, join?.(created.task, now));
      const log = appendLog(retry, entries, now);
      return {
        task: revised(task, { retriedAs: id }),
        changes: [putTask(retry), ...changes, ...log, ...handOver(failed, retry, journal)],
        audit: [{ action: "task.retry", by, task: task.id, detail: { retriedAs: id } }],
      };
    })
    .catch((error) => {
      throw error instanceof WriteConflict ? refuse(CHANGED) : error;
    });
  scheduler.wakeAt(0);
  return { id, kept };
}

async function readFailedTask({ store }: EngineContext, task: TaskRecord): Promise<FailedTask> {
  const { database } = store;
  return {
    task,
    entries: (await store.log.page(task.id, 0, task.logSize)).entries,
    journal: await readJournal(database, task.id),
    uncompensated: (await findUncompensated(database, [task])).size > 0,
    hasFiles: task.fileBytes !== undefined && (await listKeptFiles(database, task.id)).length > 0,
  };
}

/** Returns the reason if this server cannot run the task, and throws if the gate would refuse its owner now. */
async function askGate({ agent, gate, store }: EngineContext, task: TaskRecord, hold: QuotaHold | undefined) {
  if (agent.upstream) return "another agent ran it, and Legate has no journal to resume it from";
  const skill = skillToRun(agent, task);
  if (!skill) return `this server does not have its skill in version ${task.major}`;
  if (!skill.replayable) return "its skill can no longer resume";
  const message = (await store.log.message(task, 1)) as Message;
  const input = await readStoredInput(store, task, { message, skill });
  if (input.problem !== undefined) return "the skill's input schema no longer returns what it did for this task";
  const admitted = await gate.readmit(task, skill, message, input.value).catch(asRefusal);
  // A replay spends nothing again, so the retry itself would run on until its next `task.spend`.
  const overspent = task.spent && (await gate.chargeBudgets(task, { tokens: 0, cents: 0 })).exceeded(task.spent);
  if (overspent) return `it is over a budget. ${overspent}`;
  const quotaError = hold && (await gate.reserve(task.principal, admitted, hold));
  return quotaError && asRefusal(quotaError);
}

/** Gives the retry what only one task can hold: `once` claims, files, callback URLs and the duty to compensate. */
function handOver({ task, uncompensated, hasFiles }: FailedTask, retry: TaskRecord, kept: JournalEntries): Change[] {
  const claims = effectsIn(kept).flatMap(({ once, status }) => (once && status === "happened" ? once : []));
  const changes = [putLatestRetry(retry), ...claims.map((key) => moveClaim(key, task.id, retry.id))];
  if (hasFiles) changes.push(moveFiles(task.id, retry.id));
  if (uncompensated) changes.push({ ...dropFlag(task, "uncompensated"), required: true });
  return changes;
}
