/** The operator routes that read and change any task of the operator's tenant. */
import { z } from "zod";
import type { Evidence } from "../agent/effect.js";
import { readIdentities } from "../audit/read.js";
import type { Route } from "../bindings/routes.js";
import { flag, integer } from "../config/values.js";
import type { EngineContext } from "../engine/context.js";
import { abandonTask, markCompensated, resumeTask } from "../engine/decisions/paused.js";
import { settleOutcome } from "../engine/decisions/settle.js";
import { taskNotFound } from "../engine/errors.js";
import { stop } from "../engine/machine/ending.js";
import { isEffectSlot } from "../engine/machine/slots.js";
import { andThen, isoTime } from "../engine/machine/update.js";
import { retryTask } from "../engine/retry/retry.js";
import { waitFor } from "../engine/watch/wait-for.js";
import { A2AError } from "../protocol/errors.js";
import { TASK_STATES } from "../protocol/states.js";
import { findUncompensated } from "../store/flags.js";
import { idTime } from "../store/ids.js";
import { PAUSE_REASONS, type TaskRecord } from "../store/task-record.js";
import { TenantTasks } from "../store/tenant-tasks.js";
import { readHistory } from "../store/timeline.js";
import { buildDelegationTree, type DelegationNode } from "./delegations.js";
import { actionRoutes, type OperatorRequest, readRoute } from "./operator.js";
import { findOwed } from "./owed.js";
import { pageTokenSchema, parseRequest } from "./parse-request.js";
import { createPayloadReadAuditor } from "./payload-reads.js";
import { summarizeTask, type TaskSummary } from "./task-summary.js";
import type { TimelineItem } from "./timeline/item.js";
import { buildTimeline } from "./timeline/timeline.js";

export interface TaskPage {
  tasks: TaskSummary[];
  nextPageToken: string;
  /** The creation time that the search has reached, if there are more pages. */
  searchedTo?: string | undefined;
}

export interface TaskDetail {
  task: TaskSummary;
  timeline: TimelineItem[];
  /** The effects that are unknown, or that an operator has yet to compensate. */
  owed: Evidence[];
  delegations: DelegationNode[];
  /** False when the timeline was truncated. */
  complete: boolean;
}

const OUTCOMES = [
  "completed",
  "rejected",
  "canceled",
  "failed_before_effect",
  "failed_after_effect",
  "unknown",
] as const;

const name = z.string().regex(/^\P{Cc}{0,512}$/u, "must be at most 512 printable characters");

const filters = z.object({
  q: name.trim().optional(),
  skill: name.optional(),
  state: z.enum(TASK_STATES).optional(),
  outcome: z.enum([...OUTCOMES, "none"]).optional(),
  paused: z.enum([...PAUSE_REASONS, "any"]).optional(),
  uncompensated: flag.optional(),
  restored: flag.optional(),
  retried: flag.optional(),
  pageSize: integer.pipe(z.number().min(1).max(200)).default(50),
  pageToken: pageTokenSchema(/^([0-9a-f]{8}-[0-9a-f]{4}[0-9a-f-]{0,23})?$/).optional(),
});

const detailQuery = z.object({ payloads: flag.default(false), after: integer.optional() });
const settlement = z.object({ happened: z.boolean(), note: z.string().min(1).max(2000) });
const retryOptions = z.strictObject({ dryRun: z.boolean().optional() });
const expectedPause = z.object({ reason: z.enum(PAUSE_REASONS).optional() });

/** The timeout of a long poll. Shorter than the idle timeouts of common proxies. */
const LONG_POLL_MS = 25_000;

export function taskRoutes(engine: EngineContext): Route[] {
  const { agent, runner, store, watchers } = engine;
  const auditRead = createPayloadReadAuditor(store.commits);
  const tenantTasks = (tenant: string) => new TenantTasks(store.database, { tenant, agent: agent.name });

  async function findTask({ tenant, id }: OperatorRequest) {
    const task = await tenantTasks(tenant).record(id);
    if (!task) throw taskNotFound();
    return task;
  }

  async function summaries(tasks: TaskRecord[]): Promise<TaskSummary[]> {
    const uncompensated = await findUncompensated(store.database, tasks);
    return tasks.map((task) => ({ ...summarizeTask(task), uncompensated: uncompensated.has(task.id) || undefined }));
  }

  const summary = async (task: TaskRecord) => (await summaries([task]))[0] as TaskSummary;

  const pauseHandler = (decide: typeof resumeTask) => async (request: OperatorRequest) => {
    const decision = { by: request.session, ...parseRequest(expectedPause, request.body) };
    return { task: await summary(await decide(engine, await findTask(request), decision)) };
  };

  return [
    readRoute("/tasks", async ({ tenant, query }): Promise<TaskPage> => {
      const { pageSize, pageToken, ...search } = parseRequest(filters, query);
      const before = pageToken || undefined;
      const { tasks, next } = await tenantTasks(tenant).search({ ...search, size: pageSize, before });
      return { tasks: await summaries(tasks), nextPageToken: next ?? "", searchedTo: next && isoTime(idTime(next)) };
    }),

    readRoute("/tasks/:id", async (request): Promise<TaskDetail> => {
      const { session, tenant, onLeave, query } = request;
      const { payloads, after } = parseRequest(detailQuery, query);
      let task = await findTask(request);
      if (task.version === after) {
        const until = ({ version }: TaskRecord) => version > after;
        ({ task } = await waitFor(watchers, task, { until, timeoutMs: LONG_POLL_MS, onLeave }));
        if (!(await engine.gate.isValid(session)))
          throw new A2AError("UNAUTHENTICATED", "The credential is no longer valid");
      }
      if (payloads) await auditRead(session, [task.id]);
      const history = await readHistory(store.database, task, isEffectSlot);
      const deciders = history.log.map((item) =>
        "entry" in item && "decision" in item.entry ? item.entry.decision.by : undefined,
      );
      const people = await readIdentities(store.database, deciders);
      const shown = await summary(task);
      return {
        task: shown,
        timeline: buildTimeline(task, history, { payloads, people }),
        owed: findOwed(task, history, shown.uncompensated === true),
        delegations: await buildDelegationTree(store, { id: task.id, tenant }, history.journal),
        complete: history.complete,
      };
    }),

    ...actionRoutes<"task">({
      async "task.cancel"(request) {
        const { task } = await runner.advance(await findTask(request), (task, now) => {
          if (task.state === "TASK_STATE_CANCELED" || task.ending?.as === "canceled") return undefined;
          const stopped = stop(task, now, { as: "canceled", text: "An operator canceled the task" });
          if (!stopped) throw new A2AError("TASK_NOT_CANCELABLE", "The task has ended, or is already ending");
          return andThen({ task, audit: [{ action: "task.cancel", by: request.session, task: task.id }] }, stopped);
        });
        return { task: await summary(task) };
      },
      "task.settle": ({ session, id, body }) =>
        settleOutcome(engine, session, { taskId: id, ...parseRequest(settlement, body) }),
      "task.retry": async (request) =>
        retryTask(engine, await findTask(request), {
          by: request.session,
          ...parseRequest(retryOptions, request.body),
        }),
      "task.resume": pauseHandler(resumeTask),
      "task.abandon": pauseHandler(abandonTask),
      "task.compensated": async (request) => ({
        task: summarizeTask(await markCompensated(engine, await findTask(request), request.session)),
      }),
    }),
  ];
}
