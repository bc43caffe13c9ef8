/** Every write of a run checks its lease, so that a node which stalled cannot write late. */
import type { TaskRecord } from "../../store/task-record.js";
import type { Transition } from "../machine/step.js";
import { Halt } from "./halt.js";
import type { Run } from "./run.js";

/** Whether the task, in this version, is still the run's. */
export const holds = ({ leased }: Run, { node, epoch }: TaskRecord): boolean =>
  node === leased.node && epoch === leased.epoch;

/** Commits without the run's credentials. Rejects with `Halt` once the task has ended or has been taken over. */
export async function write(run: Run, transition: Transition): Promise<void> {
  if (run.over) throw new Halt();
  const fenced: Transition = (task, now) => {
    if (!holds(run, task)) throw new Halt();
    return run.secrets.redactStep(transition(task, now));
  };
  try {
    await run.engine.ledger.change(run.task, fenced, true);
  } catch (error) {
    if (error instanceof Halt) await run.engine.watchers.refresh(run.task.id);
    throw error;
  }
}
