/** `task.effect`: whether an effect may start, and what the handler is told of it. */
import { type EffectClass, type EffectOptions, EffectRefused } from "../../agent/effect.js";
import type { Question, Verdict } from "../../gate/policy.js";
import { findClaims } from "../../store/claims.js";
import { copy } from "../content.js";
import { type EffectState, effectSlot, needsAttention } from "../machine/effects.js";
import { never } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { ALREADY_CLAIMED, Attempts } from "./attempts.js";
import { clearance, differsFromApproved, digestOf } from "./clearance.js";

/** A named call that changes the outside world. */
export interface Act {
  name: string;
  /** As the author wrote it, for messages. */
  call: string;
  /** The class by which policy judges it. */
  class: EffectClass;
  /** How policy is asked, where that is not as of a plain effect. */
  about?: Pick<Question, "action" | "args" | "tool">;
}

export async function effect<Args, Result>(
  run: Run,
  name: string,
  options: EffectOptions<Args, Result>,
): Promise<Result> {
  const call = `task.effect(${JSON.stringify(name)})`;
  if (run.task.effect === "read") {
    throw run.mistake(`${call} is in a read skill. Declare effect: "write" or above, with resumable: true`);
  }
  run.calls.declare("effect", name);
  if (typeof options?.run !== "function") throw run.mistake(`${call} needs { args, run }`);
  if (options.once !== undefined && (typeof options.once !== "string" || options.once === "")) {
    throw run.mistake(`The once of ${call} must be a string that names the business action`);
  }
  if (options.settleAfter !== undefined && !(typeof options.settleAfter === "number" && options.settleAfter >= 0)) {
    throw run.mistake(`The settleAfter of ${call} must be a number of milliseconds`);
  }
  return storedEffect(run, { name, call, class: run.task.effect }, options);
}

/** Reviews, runs and records an effect whose name has been declared, or replays it. */
export async function storedEffect<Args, Result>(
  run: Run,
  act: Act,
  options: EffectOptions<Args, Result>,
): Promise<Result> {
  const { calls } = run;
  const { entry, state: found, args } = recordOf(run, act, options.args, options.once);
  const attempts = new Attempts(run, act.call, { ...options, args }, found, entry !== undefined);
  if (!entry) await permit(run, act, attempts);
  if (entry && found.status !== "started") {
    await calls.replay(entry);
    attempts.keepCompensation(entry.order);
  } else await calls.perform(() => attempts.conclude(), { effect: true, begun: entry !== undefined || run.completing });

  const { state } = attempts;
  if (state.mistake) throw run.mistake(state.mistake);
  if (state.status === "happened") return (state.result === undefined ? undefined : copy(state.result)) as Result;
  // Made anew on the first run too, so that a handler sees the same as on a replay.
  throw new EffectRefused(state.refusal?.message, { code: state.refusal?.code, cause: attempts.cause });
}

/** The effect as the journal has it, or as it is planned. `args` comes back as a copy, so that what was approved is what runs. */
export function recordOf<Args>(run: Run, { name, call }: Omit<Act, "class">, given: Args, once?: string) {
  const { calls } = run;
  const advice = calls.adviceOn(given, `The args of ${call}`);
  if (advice) throw run.mistake(advice);
  const args = given === undefined ? given : (copy(given) as Args);
  const key = digestOf(run, "effect", { effect: name, args });
  const entry = calls.journal.get(effectSlot(name));
  const stored = entry?.value as EffectState | undefined;
  if (stored ? stored.key !== key : differsFromApproved(run, { effect: name, args })) {
    throw run.mistake(`${call} has other args than when it first ran. Compute what can change inside a task.step`);
  }
  if (stored && needsAttention(stored)) calls.unreached--;
  return { entry, args, state: stored ?? planned(run, name, key, once) };
}

function planned({ engine, task }: Run, name: string, key: string, once: string | undefined): EffectState {
  const claim = once && engine.hash(JSON.stringify(["once", task.principal.caller.tenant, once]));
  return { name, key, status: "not_happened", startedAt: 0, once: claim };
}

/** Asks policy about something new. A denial ends the task whatever the handler catches. */
export async function judged(
  run: Run,
  about: Pick<Question, "action" | "effect" | "args" | "peer" | "tool">,
): Promise<Verdict> {
  const { calls, engine, skill, task } = run;
  if (!run.open) return never();
  const question = { ...about, principal: task.principal, skill, acts: true, task: task.id };
  const verdict = await calls.holding(() => engine.gate.judge(question));
  if (!verdict.denied) return verdict;
  run.stop({ as: "rejected", text: verdict.denied });
  return never();
}

/** Waits for what policy wants of a new effect. */
async function permit<Args, Result>(
  run: Run,
  act: Act,
  { options: { args }, state }: Attempts<Args, Result>,
): Promise<void> {
  const { calls, engine } = run;
  const verdict = await judged(run, { action: "legate.effect", effect: act.class, args, ...act.about });
  // Nobody is asked to approve what would be refused anyway.
  const once = (verdict.review || verdict.scopes) && state.once;
  const held = once ? await calls.holding(() => findClaims(engine.store.database, [once])) : [];
  if (held.length > 0) state.refusal = ALREADY_CLAIMED;
  else await clearance(run, verdict, { effect: state.name, class: act.class, args });
}
