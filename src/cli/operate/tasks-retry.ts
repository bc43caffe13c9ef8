/** `legate tasks retry`. It calls the API of a running server. */
import { actionRequest } from "../../admin/actions.js";
import type { TaskPage } from "../../admin/tasks.js";
import { duration } from "../../config/values.js";
import type { RetryResult } from "../../engine/retry/retry.js";
import { ArgumentError, UsageError } from "../errors.js";
import { note, printJsonLines, printLines } from "../output/print.js";
import { escapeLine } from "../output/text.js";
import { type ApiCall, readPages, ServerError, type ServerOptions, withServer } from "./server.js";

interface RetryFlags extends ServerOptions {
  failed?: true;
  skill?: string;
  since?: string;
  dryRun?: true;
}

export function retry(id: string | undefined, options: RetryFlags): Promise<void> {
  const { failed, skill, since, dryRun, json } = options;
  if (id === undefined && !failed) throw new ArgumentError("Give a task's id, or --failed for every failed task");
  if (id !== undefined && (failed || skill || since)) throw new ArgumentError("Give an id or a filter, not both");
  const age = since === undefined ? Number.POSITIVE_INFINITY : duration.safeParse(since).data;
  if (age === undefined) throw new ArgumentError("--since must be a duration, such as 30m, 2h or 7d");

  return withServer(options, async (call) => {
    const retryOne = async (taskId: string) => {
      const result = await call<RetryResult>(...actionRequest("task.retry", taskId), { dryRun });
      await (json
        ? printJsonLines([{ retryOf: taskId, ...result }])
        : printLines([escapeLine(describe(taskId, result))]));
    };
    if (id !== undefined) return retryOne(id);

    const ids = await findFailed(call, skill, Date.now() - age);
    let refused = 0;
    for (const taskId of ids) {
      await retryOne(taskId).catch((error) => {
        if (!(error instanceof ServerError && [404, 409].includes(error.status))) throw error;
        refused++;
        note(`${taskId}: ${error.message}`);
      });
    }
    if (ids.length === 0) note("No task matches.");
    if (refused > 0) throw new UsageError(`${refused} of the ${ids.length} that matched cannot be retried`);
  });
}

/** Oldest first. The list is complete before any retry starts, so a retry that fails again is not picked up. */
async function findFailed(call: ApiCall, skill: string | undefined, since: number): Promise<string[]> {
  const ids: string[] = [];
  const filter = { state: "TASK_STATE_FAILED", retried: false, skill, pageSize: 200 };
  for await (const { tasks } of readPages<TaskPage>(call, "/tasks", filter))
    for (const { id, updatedAt } of tasks) if (Date.parse(updatedAt) >= since) ids.push(id);
  return ids.reverse();
}

function describe(taskId: string, { id, kept }: RetryResult): string {
  const done = id ? `Retried task ${taskId} as ${id}.` : `Would retry task ${taskId}.`;
  return kept.length > 0 ? `${done} Not repeated: ${kept.join(", ")}.` : done;
}
