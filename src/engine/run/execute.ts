/** Takes a run from its lease to its handler's result. */
import { Rejection } from "../../agent/task.js";
import type { Admitted } from "../../gate/gate.js";
import { inputOf } from "../../gate/input.js";
import { A2AError } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import { readJournal } from "../../store/journal.js";
import { clearance } from "../calls/clearance.js";
import { checkedOutput, partsOf } from "../content.js";
import { mayNeedStore, storedParts } from "../files/artifacts.js";
import { discard } from "../files/source.js";
import { moveSkillEffect } from "../machine/effects.js";
import { andThen, type Transition } from "../machine/step.js";
import { failureOf } from "./failure.js";
import { Halt } from "./halt.js";
import { HandlerTask } from "./handler-task.js";
import type { Run } from "./run.js";

/** `first` is the admission of a task that has just been accepted. Any other run is admitted again. */
export async function execute(run: Run, first: Admitted | undefined): Promise<void> {
  let returned = false;
  /** A skill that is one effect is known to have happened once its handler has returned. */
  const concluded =
    (result?: Transition, status: "happened" | "not_happened" = "happened"): Transition =>
    (task, now) => {
      const step = result?.(task, now) ?? { task };
      return task.replayable ? step : andThen(step, moveSkillEffect(step.task, now, status));
    };
  const complete = (result?: Transition) => {
    run.output.throwIfUnheard();
    run.finish({ as: "completed" }, concluded(result));
  };
  try {
    const admitted = first ?? (await readmit(run));
    if (!admitted || run.over) return;
    const { message, input, verdict } = admitted;
    if ((verdict.review || verdict.scopes) && !run.stopping) await clearance(run, verdict, { args: input, message });
    if (!run.task.replayable) await begin(run);

    const task = new HandlerTask(run, message);
    let value = await run.skill.run?.(input, task);
    returned = true;
    if (value instanceof Rejection || task.rejection) {
      const text = (task.rejection ?? (value as Rejection)).reason;
      return run.finish({ as: "rejected", text }, concluded(undefined, "not_happened"));
    }
    if (run.skill.output) value = await checkedOutput(run.skill, value);
    if (value === undefined) return complete();
    const stored = mayNeedStore(value);
    if (stored && run.over) return discard(value);
    const parts = await (stored
      ? run.calls.perform(() => storedParts(run, "result", value), { begun: true })
      : partsOf(value));
    const result = run.output.update({ artifact: { artifactId: "result", name: "result", parts }, lastChunk: true });
    complete(result);
  } catch (error) {
    if (error instanceof Halt) return;
    // What a handler throws once the task is stopping is a consequence, and not worth an error in the log.
    const ending = run.stopping || run.over ? { as: "failed" as const } : failureOf(run, error);
    run.finish(ending, returned ? concluded() : undefined);
  }
}

/** Loads what a resumed run needs. If the gate now says no, the handler runs only to wind up its effects. */
async function readmit(run: Run): Promise<Admitted | undefined> {
  const { engine, skill, task } = run;
  const { store, gate } = engine;
  const message = await run.calls.holding(async () => {
    if (task.journaled) run.calls.load(await readJournal(store.database, task.id));
    return (await store.log.message(task.id, 1)) as Message;
  });
  const input = await inputOf(skill, message);
  const windingUp = { skill, message, input, verdict: {} };
  try {
    if (!run.stopping) return await gate.readmit(task, skill, message, input);
  } catch (error) {
    const refusal = error instanceof A2AError ? error : undefined;
    if (refusal?.code === "UNAVAILABLE") throw run.fault(error);
    run.stop(refusal?.code === "PERMISSION_DENIED" ? { as: "rejected", text: refusal.message } : failureOf(run, error));
  }
  if (run.calls.unreached > 0) return windingUp;
  return void run.finish({ as: "failed" });
}

/** Marks a skill that is one effect as begun, unless the commit that accepted it did. */
async function begin(run: Run): Promise<void> {
  if (!run.task.effects) await run.commit((task, now) => moveSkillEffect(task, now, "started"));
  await run.confirmLease();
}
