/** The route behind the console's overview: the rate, latency and outcomes of a tenant's tasks over time. */
import { z } from "zod";
import type { Outcome } from "../agent/effect.js";
import type { Route } from "../bindings/routes.js";
import { duration } from "../config/values.js";
import type { EngineContext } from "../engine/context.js";
import { FailedReplies } from "../store/failed-replies.js";
import { countFlags, type FlagCounts } from "../store/flags.js";
import { idTime } from "../store/ids.js";
import { describeRestore, latestRestore, type RestoreReport } from "../store/restore/restores.js";
import { type TaskSample, TenantTasks } from "../store/tenant-tasks.js";
import { readRoute } from "./operator.js";
import { pageTokenSchema, parseRequest } from "./parse-request.js";

/** Holds only counts, so that a client can add up several pages. */
export interface TaskTally {
  outcomes: Partial<Record<Outcome | "none", number>>;
  /** Counts of finished tasks by duration in milliseconds, rounded to two significant digits. */
  durations: Record<string, number>;
}

export interface Overview {
  /** The start of the first bucket, and the length of each, in milliseconds. */
  from: number;
  step: number;
  /** Tasks by creation time. */
  buckets: TaskTally[];
  skills: Record<string, TaskTally>;
  /** The earliest time that this page covers. */
  since: number;
  nextPageToken: string;
  /** Counts of unfinished tasks. On the first page only. */
  open?: Awaited<ReturnType<TenantTasks["countOpen"]>> | undefined;
  /** Paused tasks by reason, and those that are `uncompensated`. On the first page only. */
  flagged?: FlagCounts | undefined;
  /** How often each `reply` skill failed in the range. On the first page only. */
  failedReplies?: Record<string, number> | undefined;
  /** The most recent restore of the store, if any. On the first page only. */
  restore?: RestoreReport | undefined;
}

const BUCKETS = 60;

const querySchema = z.object({
  range: duration
    .refine((ms) => ms >= 60_000, "must be 1m or more")
    .refine((ms) => ms <= 366 * 86_400_000, "must be 366d or less")
    .prefault("1h"),
  pageToken: pageTokenSchema(/^(\d{1,14}\.\d{1,14})?$/).default(""),
});

export function overviewRoute({ agent, store }: EngineContext): Route {
  return readRoute("/overview", async ({ tenant, query }): Promise<Overview> => {
    const { range, pageToken } = parseRequest(querySchema, query);
    const step = Math.ceil(range / BUCKETS);
    const latest = (Math.floor(Date.now() / step) + 1) * step;
    const [end = latest, before = end] = pageToken ? pageToken.split(".").map(Number) : [];
    const from = end - BUCKETS * step;

    const tasks = new TenantTasks(store.database, { tenant, agent: agent.name });
    const { samples, since } = await tasks.samples(from, Math.min(before, end));
    const buckets = Array.from({ length: BUCKETS }, emptyTally);
    const skills = new Map<string, TaskTally>();
    for (const sample of samples) {
      const createdAt = idTime(sample.id);
      const bucket = buckets[Math.floor((createdAt - from) / step)] as TaskTally;
      const ofSkill = skills.get(sample.skill) ?? emptyTally();
      skills.set(sample.skill, ofSkill);
      addSample(sample, createdAt, [bucket, ofSkill]);
    }
    const restore = pageToken ? undefined : await latestRestore(store.database);
    return {
      from,
      step,
      buckets,
      skills: Object.fromEntries(skills),
      since,
      nextPageToken: since > Math.max(from, 0) ? `${end}.${since}` : "",
      open: pageToken ? undefined : await tasks.countOpen(),
      flagged: pageToken ? undefined : await countFlags(store.database, { tenant, agent: agent.name }),
      failedReplies: pageToken
        ? undefined
        : await new FailedReplies(store.database, { tenant, agent: agent.name }).count(from),
      restore: restore && describeRestore(restore),
    };
  });
}

const emptyTally = (): TaskTally => ({ outcomes: {}, durations: {} });

function addSample({ outcome, updated_at }: TaskSample, createdAt: number, tallies: TaskTally[]): void {
  const elapsed = Number(Math.max(updated_at - createdAt, 0).toPrecision(2));
  for (const { outcomes, durations } of tallies) {
    outcomes[outcome ?? "none"] = (outcomes[outcome ?? "none"] ?? 0) + 1;
    if (outcome) durations[elapsed] = (durations[elapsed] ?? 0) + 1;
  }
}
