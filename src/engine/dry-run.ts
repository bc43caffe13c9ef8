/** Replays a stored task on new code to predict whether a deployment would pause it. No call runs and nothing is stored. */
import { setTimeout as sleep } from "node:timers/promises";
import type { HostedSkill } from "../agent/agent.js";
import { skillToRun } from "../agent/versions.js";
import type { JournalEntry } from "../store/journal.js";
import type { TaskRecord, Wait } from "../store/task-record.js";
import type { PauseCause } from "./machine/pause.js";
import { revised } from "./machine/revise.js";
import { type Grant, slots } from "./machine/slots.js";
import type { RunContext } from "./options.js";
import { missedCall } from "./run/divergence.js";
import { execute } from "./run/execute.js";
import { never } from "./run/halt.js";
import { Run } from "./run/run.js";

export type Prediction =
  | { verdict: "continues" }
  | ({ verdict: "pauses" } & PauseCause)
  /** `call` is the journaled effect that the replay did not reach, if any. */
  | { verdict: "unknown"; call?: string | undefined; problem: string };

const CONTINUES: Prediction = { verdict: "continues" };

/** How long a replay may be idle before it counts as stalled. A server's much longer limit would make a check slow. */
const IDLE_MS = 1000;
const LIMIT_MS = 30_000;
const POLL_MS = 10;

/** The store of `engine` must discard commits. */
export function dryRun(engine: RunContext, task: TaskRecord): Promise<Prediction> | Prediction {
  const skill = skillToRun(engine.agent, task);
  if (!skill) {
    const problem = `It needs this skill in version ${task.major}.x. Pass that version with --previous`;
    return { verdict: "pauses", reason: "version", problem };
  }
  const problem = "The skill is no longer resumable, so its handler cannot be replayed safely";
  if (task.replayable && !skill.replayable) return { verdict: "unknown", problem };
  return new DryRun(engine, task, skill).predict();
}

class DryRun {
  private readonly run: Run;
  /** Whether the handler has made a call that has no stored result, which a server would now execute. */
  private madeNewCall = false;
  private lastActive = performance.now();
  private error: string | undefined;

  constructor(
    engine: RunContext,
    private readonly stored: TaskRecord,
    skill: HostedSkill,
  ) {
    const skip = () => {
      this.madeNewCall = true;
      return never();
    };
    // A run schedules a wake-up each time it goes idle short of a journaled effect, so a wake-up shows activity.
    const scheduler = { wakeAt: () => this.noteActivity() };
    const noteError = ({ err }: { err?: Error }) => {
      this.error ??= err?.message;
    };
    const log = Object.assign(Object.create(engine.log), { error: noteError, warn: noteError });
    const { assumed, ...approved } = assumeApproved(stored);
    const context = { ...engine, scheduler, log, dryRun: { skip, assumed } };
    // Ignore any current pause: the prediction is about the new code alone.
    const task = revised(stored, {
      ...approved,
      node: "dry run",
      buffering: undefined,
      paused: undefined,
      restored: undefined,
    });
    const replayed = mayReplay(engine, stored) ? skill : { ...skill, run: skip };
    this.run = new Run(replayed, context, task, { changed() {}, left() {} });
  }

  async predict(): Promise<Prediction> {
    const { run } = this;
    const limit = performance.now() + LIMIT_MS;
    void execute(run, undefined);
    try {
      while (performance.now() < limit) {
        await sleep(POLL_MS);
        const prediction = this.evaluate();
        if (prediction) return prediction;
      }
      return { verdict: "unknown", problem: `The replay neither finished nor waited within ${LIMIT_MS / 1000} s` };
    } finally {
      if (run.is("suspended")) run.drop();
      else run.abandon();
    }
  }

  /** Returns undefined while the replay is still in progress. */
  private evaluate(): Prediction | undefined {
    const { run } = this;
    const { paused } = run.task;
    if (paused) {
      const problem = this.error ? `${paused.problem} with the error: ${this.error}` : paused.problem;
      return { verdict: "pauses", reason: paused.reason, call: paused.call, problem };
    }
    if (!run.hasLeft && (run.is("starting", "handingOver", "suspending", "closing") || !run.queue.isEmpty))
      return this.noteActivity();
    const isIdle = run.hasLeft || performance.now() - this.lastActive > IDLE_MS;
    const call = run.journal.firstUnreached({ needingCleanup: run.stopping });
    if (call) return isIdle ? this.evaluateMissed(call) : undefined;
    if (!isIdle && !this.madeNewCall) return undefined;
    return this.error ? { verdict: "unknown", problem: `The handler failed: ${this.error}` } : CONTINUES;
  }

  private noteActivity(): undefined {
    this.lastActive = performance.now();
  }

  private evaluateMissed(call: string): Prediction {
    const { run } = this;
    if (this.error) return { verdict: "unknown", call, problem: `The replay failed: ${this.error}` };
    const storedSlots = new Set(this.stored.waits?.map(({ slot }) => slot));
    // Once the run has parked, its waits are in the task's record.
    const hasNewWait = run.is("suspended")
      ? run.task.waits?.some(({ slot }) => !storedSlots.has(slot))
      : run.waits.anyNew;
    if (this.madeNewCall || hasNewWait) {
      const first = this.madeNewCall ? "makes a call that has no stored result" : "waits for something new";
      return { verdict: "unknown", call, problem: `The handler ${first} before it reaches ${call}` };
    }
    return { verdict: "pauses", ...missedCall(run, "stalled", IDLE_MS) };
  }
}

/** A task that waits for an approval next runs with the grant in its journal, and must then reach that same effect. */
function assumeApproved({ waits, journaled = 0 }: TaskRecord) {
  const assumed = new Map<string, JournalEntry<Grant>>();
  for (const wait of waits ?? []) {
    if (wait.kind === "approval")
      assumed.set(wait.slot, { order: journaled + assumed.size + 1, value: { id: wait.id, approvers: 1 } });
  }
  return { assumed, journaled: journaled + assumed.size, waits: waits?.filter(({ slot }) => !assumed.has(slot)) };
}

/** Only a replayable handler that has already started may be run. Any other would do real work for the first time. */
function mayReplay({ agent }: RunContext, { replayable, epoch, waits = [] }: TaskRecord): boolean {
  const isPermission = (wait: Wait) =>
    wait.slot === slots.approval(undefined) || (wait.kind === "credential" && wait.name.startsWith("policy::"));
  return replayable && epoch > 0 && !waits.some(isPermission) && !agent.upstream;
}
