/** Fencing: every write of a run checks its lease, so that a node that stalled cannot write after a takeover. */
import type { TaskRecord } from "../../store/task-record.js";
import { WriteConflict } from "../ledger.js";
import { checkProgress } from "../machine/crashes.js";
import type { Transition } from "../machine/update.js";
import type { RunCore } from "./core.js";
import { Halt } from "./halt.js";

/** A commit clears a task's crash count only once the journal has been replayed in full. */
export type FencedRun = RunCore & { journal: { readonly replayedAll: boolean } };

/**
 * Whether this version of the task is still leased to the run. A restored copy can still name the run's lease, but lacks
 * what the run has written since, so a restore ends the lease too.
 */
export const holdsLease = (
  { leased }: Pick<FencedRun, "leased">,
  { node, epoch, restoredAt = 0 }: TaskRecord,
): boolean => node === leased.node && epoch === leased.epoch && restoredAt <= (leased.restoredAt ?? 0);

/**
 * Commits, redacting the run's secrets. It fails with `Halt` once the task has ended or has been taken over. `onError`
 * works like the promise's `catch`, and spares a second promise: each streaming task keeps one of these waiting.
 */
export function fencedCommit(
  run: FencedRun,
  transition: Transition,
  onError?: (error: unknown) => void,
): Promise<void> {
  if (run.hasLeft) return Promise.reject(new Halt()).catch(onError);
  const { leased } = run;
  run.commitCount++;
  return new Promise((resolve) =>
    run.engine.ledger.submit(run.task, {
      transition(task, now) {
        if (!holdsLease({ leased }, task)) throw new Halt();
        const step = run.secrets.redactStep(transition(task, now));
        return step && task.crashes ? checkProgress(task, step, run.journal.replayedAll) : step;
      },
      retriesOnOutage: true,
      resolve: () => resolve(),
      reject: (error) => resolve(recover(run, transition, error).catch(onError)),
    }),
  );
}

async function recover(run: FencedRun, transition: Transition, error: unknown): Promise<void> {
  if (error instanceof WriteConflict && error.change.refresh)
    return error.change.refresh(() => fencedCommit(run, transition));
  if (error instanceof Halt) await run.engine.watchers.refresh(run.task.id);
  throw error;
}
