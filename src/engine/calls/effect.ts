/** `task.effect`: whether an effect may start, and what the handler is told of it. */
import { type EffectOptions, EffectRefused } from "../../agent/effect.js";
import { findClaims } from "../../store/claims.js";
import { copy } from "../content.js";
import { type EffectState, needsAttention } from "../machine/effects.js";
import { never } from "../run/calls.js";
import { failureOf } from "../run/failure.js";
import type { Run } from "../run/run.js";
import { ALREADY_CLAIMED, Attempts } from "./attempts.js";
import { clearance, differsFromApproved, digestOf } from "./clearance.js";

export async function effect<Args, Result>(
  run: Run,
  name: string,
  options: EffectOptions<Args, Result>,
): Promise<Result> {
  const { calls } = run;
  const call = `task.effect(${JSON.stringify(name)})`;
  if (run.task.effect === "read") {
    throw run.mistake(`${call} is in a read skill. Declare effect: "write" or above, with resumable: true`);
  }
  const slot = calls.declare("effect", name);
  if (typeof options?.run !== "function") throw run.mistake(`${call} needs { args, run }`);
  if (options.once !== undefined && (typeof options.once !== "string" || options.once === "")) {
    throw run.mistake(`The once of ${call} must be a string that names the business action`);
  }
  const advice = calls.adviceOn(options.args, `The args of ${call}`);
  if (advice) throw run.mistake(advice);

  // A copy, so that what was approved is what runs.
  const args = options.args === undefined ? options.args : (copy(options.args) as Args);
  const key = digestOf(run, "effect", { effect: name, args });
  const entry = calls.journal.get(slot);
  const stored = entry?.value as EffectState | undefined;
  if (stored ? stored.key !== key : differsFromApproved(run, { effect: name, args })) {
    throw run.mistake(`${call} has other args than when it first ran. Compute what can change inside a task.step`);
  }

  const attempts = new Attempts(
    run,
    { ...options, args },
    stored ?? planned(run, name, key, options.once),
    stored !== undefined,
  );
  if (stored && needsAttention(stored)) calls.unreached--;
  if (!entry) await permit(run, attempts);
  if (entry && stored?.status !== "started") {
    await calls.replay(entry);
    attempts.keepCompensation();
  } else await calls.perform(() => attempts.conclude(), { effect: true, begun: entry !== undefined });

  const { state } = attempts;
  if (state.mistake) throw run.mistake(state.mistake);
  if (state.status === "happened") return (state.result === undefined ? undefined : copy(state.result)) as Result;
  throw attempts.error ?? new EffectRefused(state.refusal?.message, { code: state.refusal?.code });
}

function planned({ engine, task }: Run, name: string, key: string, once: string | undefined): EffectState {
  const claim = once && engine.hash(JSON.stringify(["once", task.principal.caller.tenant, once]));
  return { name, key, status: "not_happened", startedAt: 0, once: claim };
}

/** Asks policy about a new effect, and waits for what it wants. A denial ends the task whatever the handler catches. */
async function permit<Args, Result>(run: Run, { options, state }: Attempts<Args, Result>): Promise<void> {
  const { calls, engine, skill, task } = run;
  if (!run.open) return never();
  try {
    const question = {
      principal: task.principal,
      action: "legate.effect",
      skill,
      effect: task.effect,
      args: options.args,
    };
    const verdict = await calls.holding(engine.gate.judge({ ...question, acts: true, task: task.id }));
    if (verdict.denied) run.stop({ as: "rejected", text: verdict.denied });
    if (verdict.denied || !run.open) return never();
    if (!verdict.review && !verdict.scopes) return;
    // Nobody is asked to approve what would be refused anyway.
    const [held] = state.once ? await calls.holding(findClaims(engine.store.database, [state.once])) : [];
    if (held) state.refusal = ALREADY_CLAIMED;
    else await clearance(run, verdict, { effect: state.name, args: options.args });
  } catch (error) {
    run.stop(failureOf(run, error));
    return never();
  }
}
