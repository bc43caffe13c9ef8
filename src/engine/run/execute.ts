/** Starts a run: checks access, waits for any approval of the skill, calls the handler and reports how it ended. */
import { Rejection } from "../../agent/task.js";
import type { Admitted } from "../../gate/gate.js";
import { A2AError } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import { awaitSkillAuthorization } from "../calls/authorization.js";
import { storeLateReturn } from "../calls/late-result.js";
import { mayNeedFileStore, storeParts } from "../files/artifacts.js";
import { discardStream } from "../files/byte-reader.js";
import { recordSkillEffect } from "../machine/effects.js";
import { needsRunToStop } from "../machine/ending.js";
import { andThen, inSequence, type Transition } from "../machine/update.js";
import { toParts, validateOutput } from "../values/parts.js";
import { prepareInput, readStoredInput } from "../values/validated.js";
import { diverged } from "./divergence.js";
import { endingForError } from "./failure.js";
import { Halt, markHandled } from "./halt.js";
import { HandlerTask } from "./handler-task.js";
import type { Run } from "./run.js";

/** `first` is the admission of a task that has just been accepted. Any other run is admitted again. */
export async function execute(run: Run, first: Admitted | undefined): Promise<void> {
  let returned = false;
  /** A skill that cannot be replayed counts as one effect, which has happened once its handler returns. */
  const concluded =
    (result?: Transition, status: "happened" | "not_happened" = "happened"): Transition =>
    (task, now) => {
      const step = result?.(task, now) ?? { task };
      return task.replayable ? step : andThen(step, recordSkillEffect(step.task, now, status));
    };
  try {
    const admitted = first ?? (await readmit(run, () => run.journal.load()));
    if (!admitted || !run.start()) return;
    const { message, input, verdict } = admitted;
    if (run.stopping && !needsRunToStop(run.task)) return run.finish({ as: "failed" });
    if ((verdict.review || verdict.scopes) && !run.stopping) await awaitSkillAuthorization(run, admitted);
    if (!run.task.replayable) await begin(run);

    const task = new HandlerTask(run, message);
    run.handler = "running";
    // A replayed handler may hang before its first call. Scheduling a check now lets the run notice that.
    if (!first) run.schedule();
    let value = await run.skill.run?.(input, task);
    returned = true;
    if (value instanceof Rejection || task.rejection) {
      const text = (task.rejection ?? (value as Rejection)).reason;
      return run.finish({ as: "rejected", text }, concluded(undefined, "not_happened"));
    }
    if (!run.task.replayable && !run.engine.lease.holds(run.leased.node as string)) await confirmReturn(run);
    if (run.skill.output) value = await validateOutput(run.skill, value);
    const state = HandlerTask.updatedState(task);
    const storeState = state && (await state.toTransition(run));
    const complete = (result?: Transition) => {
      task.artifacts?.throwUnawaitedFailure();
      run.finish({ as: "completed" }, concluded(inSequence(storeState, result)));
    };
    if (value === undefined) return complete();
    const stored = mayNeedFileStore(value);
    if (stored && run.hasLeft) return discardStream(value);
    const parts = await (stored
      ? run.calls.perform("read", () => storeParts(run, "result", value), { begun: true })
      : toParts(value));
    const result = run.output.update({ artifact: { artifactId: "result", name: "result", parts }, lastChunk: true });
    complete(result);
  } catch (error) {
    if (error instanceof Halt) return;
    // What a handler throws once the task is stopping is a consequence, and not worth an error in the log.
    const expected = run.stopping || run.hasLeft || run.is("handingOver", "closing");
    run.finish(expected ? { as: "failed" } : endingForError(run, error), returned ? concluded() : undefined);
  }
}

/** Resumes a suspended run, after the checks that a new run would make. */
export async function resume(run: Run): Promise<void> {
  if (!(await readmit(run, () => run.journal.catchUp())) || !run.start()) return;
  run.waits.wake();
  run.schedule();
}

/** Asks the gate again. After a refusal, the handler runs only to resolve open effects and to compensate. */
async function readmit(run: Run, readJournal: () => Promise<void>): Promise<Admitted | undefined> {
  const { engine, skill, task } = run;
  const request = await readJournal()
    .then(() => readRequest(run))
    .catch((error) => void run.handleFailure(error));
  if (!request) return undefined;
  try {
    if (!run.stopping) return await engine.gate.readmit(task, skill, request.message, request.input);
  } catch (error) {
    const refused = error instanceof A2AError && ["PERMISSION_DENIED", "UNAUTHENTICATED"].includes(error.code);
    if (refused) run.stop({ as: "rejected", text: error.message });
    else if (!run.defer(error)) run.stop(endingForError(run, error));
  }
  return { skill, ...request, verdict: {} };
}

async function readRequest(run: Run): Promise<Pick<Admitted, "message" | "input">> {
  const { engine, skill, task } = run;
  const message = (await engine.store.log.message(task, 1)) as Message;
  const checked = await readStoredInput(engine.store, task, { message, skill });
  // The problem may quote the input, so it is left out of the message.
  if (checked.problem !== undefined)
    throw run.pause(diverged(undefined, "The skill's input schema no longer returns what it did for this task"));
  if (task.input || !skill.input) return { message, input: checked.value };
  const { input, store: keep } = prepareInput(message, checked.value);
  markHandled(run.commit(keep));
  return { message, input };
}

/** Records that a skill that cannot be replayed has begun, unless the commit that accepted the task already did. */
async function begin(run: Run): Promise<void> {
  if (run.task.restored)
    throw run.pause({ reason: "restored", problem: "The skill runs at most once, and may have run already" });
  if (!run.task.effects) await run.commit((task, now) => recordSkillEffect(task, now, "started"));
  await run.confirmLease();
}

/**
 * A skill that cannot be replayed has returned, and its lease may have expired. If so, its success is still recorded,
 * unless it may have returned early because of an abort.
 */
async function confirmReturn(run: Run): Promise<void> {
  const done = !run.cancellation.mayHaveBeenNoticed;
  if (await run.engine.lease.confirm(run.leased.node as string)) return;
  if (done) await storeLateReturn(run);
  throw new Halt();
}
