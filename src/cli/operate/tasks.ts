/** `legate tasks`. It calls the API of a running server. */
import { actionRequest } from "../../admin/actions.js";
import type { TaskSummary } from "../../admin/task-summary.js";
import type { TaskPage } from "../../admin/tasks.js";
import { PAUSE_REASONS } from "../../store/task-record.js";
import { ArgumentError, UsageError } from "../errors.js";
import { note, printJsonLines, printLines, printList, report } from "../output/print.js";
import { escapeLine } from "../output/text.js";
import { type ApiCall, readPages, ServerError, type ServerOptions, withServer } from "./server.js";

interface TaskFilterFlags {
  /** `true` matches any reason. */
  paused?: string | true;
  restored?: true;
  uncompensated?: true;
  skill?: string;
}

type TaskFlags = ServerOptions & TaskFilterFlags;

export function list(options: TaskFlags): Promise<void> {
  checkReason(options);
  const filter = options.restored || options.uncompensated ? options : { paused: true as const, ...options };
  return withServer(options, (call) =>
    printList(options, findTasks(call, filter), {
      row: ({ id, skill, startedOn, paused, outcome, updatedAt }) => ({
        task: id,
        skill,
        version: startedOn,
        state: paused ? `paused: ${paused.reason}` : (outcome ?? "open"),
        since: (paused?.since ?? updatedAt).replace(/\.\d+/, ""),
        problem: paused?.problem,
      }),
      none: "No task matches.",
    }),
  );
}

export function decide(action: "resume" | "abandon", id: string | undefined, options: TaskFlags): Promise<void> {
  checkReason(options);
  // Given a reason, the server skips a task that has since paused for a different one.
  const reason = options.paused ?? (options.restored && "restored");
  if (id === undefined && !reason) throw new ArgumentError("Give a task's id, or a filter such as --paused diverged");
  if (id !== undefined && (reason || options.skill)) throw new ArgumentError("Give an id or a filter, not both");

  return withServer(options, async (call) => {
    const decideOne = async (taskId: string) => {
      const { task } = await call<{ task: TaskSummary }>(...actionRequest(`task.${action}`, taskId), { reason });
      await (options.json ? printJsonLines([task]) : printLines([escapeLine(describe(action, task))]));
    };
    if (id !== undefined) return decideOne(id);

    let [found, failed] = [0, 0];
    for await (const task of findTasks(call, options)) {
      found++;
      await decideOne(task.id).catch((error) => {
        if (!(error instanceof ServerError && [404, 409].includes(error.status))) throw error;
        failed++;
        note(`${task.id}: ${error.message}`);
      });
    }
    if (found === 0) note("No task matches.");
    if (failed > 0) throw new UsageError(`Could not ${action} ${failed} of the ${found} that matched`);
  });
}

export const markCompensated = (id: string, options: ServerOptions): Promise<void> =>
  withServer(options, async (call) => {
    const { task } = await call<{ task: TaskSummary }>(...actionRequest("task.compensated", id), {});
    await report(options, task, escapeLine(`Recorded that task ${task.id} has been compensated.`));
  });

function describe(action: "resume" | "abandon", { id, outcome, uncompensated }: TaskSummary): string {
  if (action === "resume") return `Resumed task ${id}.`;
  const owed = uncompensated ? " It owes a compensation: make it, then run legate tasks compensated." : "";
  return `Abandoned task ${id}. Its outcome is ${outcome}.${owed}`;
}

function checkReason({ paused }: TaskFilterFlags): void {
  if (typeof paused === "string" && !PAUSE_REASONS.some((reason) => reason === paused))
    throw new ArgumentError(`--paused must be one of ${PAUSE_REASONS.join(", ")}`);
}

async function* findTasks(
  call: ApiCall,
  { paused, restored, uncompensated, skill }: TaskFilterFlags,
): AsyncGenerator<TaskSummary> {
  const filter = { paused: paused === true ? "any" : paused, restored, uncompensated, skill, pageSize: 200 };
  for await (const page of readPages<TaskPage>(call, "/tasks", filter)) yield* page.tasks;
}
