/**
 * Finds the task that is crashing the process. A dead node records no cause, so its tasks become suspects and are rerun
 * in ever smaller groups until one crashes alone. A task that makes progress is cleared at once.
 *
 * | When its node dies, the task is      | Then                                                                     |
 * | ------------------------------------ | ------------------------------------------------------------------------ |
 * | in its first crash                   | it runs again as before                                                  |
 * | in its second                        | it becomes a suspect, and half of the suspects run at once               |
 * | a suspect, `running` beside others   | half as many run at once                                                 |
 * | a suspect, `running` alone           | it gets a strike, and is `delayed` before its next run. Three pause it   |
 * | a suspect, `delayed`                 | something else killed the process, so it loses its strikes               |
 * | a suspect that `survived` its window | if no other suspect was `running`, it is tested again in a longer window |
 *
 * For each strike, the process must survive a longer delay and then die within the window after the task starts.
 * External kills do not follow that pattern at any interval, so they do not pause an innocent task.
 */
import type { Suspect, TaskRecord } from "../../store/task-record.js";
import { interrupt, release } from "./lease.js";
import { type PauseContext, pause } from "./pause.js";
import { revised } from "./revise.js";
import type { TaskUpdate } from "./update.js";

const MAX_STRIKES = 3;
const FIRST_WINDOW_MS = 1000;
const WINDOW_GROWTH = 4;

export interface NodeCrash {
  node: string;
  /** The number of suspects that were `running`. */
  tested: number;
  /** The number of tasks that become suspects by this crash. */
  untested: number;
}

export function describeCrash(node: string, orphans: readonly TaskRecord[]): NodeCrash {
  const count = (phase: Suspect["phase"]) => orphans.filter(({ suspect }) => suspect?.phase === phase).length;
  const tested = count("running");
  const second = orphans.filter(({ crashes, suspect }) => crashes && !suspect).length;
  return { node, tested, untested: second + (tested > 0 ? 0 : count("survived")) };
}

/** Takes a task from a dead node, and releases, fails or pauses it. */
export function recover(task: TaskRecord, now: number, crash: NodeCrash, pauser: PauseContext): TaskUpdate | undefined {
  if (task.node !== crash.node) return undefined;
  if (!task.replayable && task.effects?.open) return interrupt(task, now);
  const suspect = task.crashes ? nextTest(task.suspect, crash) : undefined;
  const counted = revised(task, { crashes: (task.crashes ?? 0) + 1, suspect });
  if (!suspect || suspect.strikes < MAX_STRIKES) return release(counted, now);
  const problem = `The server stopped ${MAX_STRIKES} times in a row just after this task began to run, and never while it was held back`;
  return pause(counted, now, { reason: "crashing", problem }, pauser);
}

function nextTest(suspect: Suspect | undefined, { tested, untested }: NodeCrash): Suspect {
  const half = (count: number) => Math.max(1, Math.ceil(count / 2));
  const first: Suspect = { phase: "running", group: half(untested), window: FIRST_WINDOW_MS, strikes: 0 };
  if (!suspect) return first;
  if (suspect.phase === "delayed") return { ...suspect, phase: "running", strikes: 0 };
  if (suspect.phase === "survived") return tested > 0 ? suspect : { ...first, window: suspect.window * WINDOW_GROWTH };
  if (suspect.group > 1) return { ...suspect, group: half(Math.min(suspect.group, tested)) };
  return { ...suspect, phase: "delayed", strikes: suspect.strikes + 1 };
}

/** How long a `delayed` suspect is held back, in milliseconds. */
export const delayBeforeRun = ({ strikes, window }: Suspect): number => 2 * strikes * window;

/** Sets a suspect's phase, unless the task's lease has changed since `leased` was read. */
export function enterPhase(task: TaskRecord, leased: TaskRecord, phase: Suspect["phase"]): TaskUpdate | undefined {
  const { suspect, node, epoch } = task;
  if (!suspect || node !== leased.node || epoch !== leased.epoch) return undefined;
  return { task: revised(task, { suspect: { ...suspect, phase } }) };
}

/**
 * Storing a new result or parking resets a task's crash count. This undoes the reset unless the run has replayed all
 * earlier results, since a call whose name changes on each run would otherwise always look like progress.
 */
export function checkProgress(before: TaskRecord, update: TaskUpdate, replayedAll: boolean): TaskUpdate {
  if (update.task.crashes) return update;
  return { ...update, task: revised(update.task, replayedAll ? { suspect: undefined } : { crashes: before.crashes }) };
}
