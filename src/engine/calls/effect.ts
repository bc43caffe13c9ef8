/** `task.effect`: validates and authorizes an effect, runs it at most once, and returns its stored result. */
import { type EffectClass, type EffectOptions, EffectRefused } from "../../agent/effect.js";
import type { PolicyRequest } from "../../gate/policy.js";
import { estimateBytes } from "../machine/parsed-bytes.js";
import { type EffectState, slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import { diverged } from "../run/divergence.js";
import type { Run } from "../run/run.js";
import { withEdit } from "../values/edits.js";
import { decodeError, decodeValue, plainCopy, UnstorableError } from "../values/serialize.js";
import { checkApprovedArgs, editableSchema, effectDigest } from "./approval.js";
import { Attempts } from "./attempts.js";
import { authorize } from "./authorization.js";
import { registerCompensation } from "./compensation.js";

/** How policy sees an effect. */
export interface PolicyView {
  class: EffectClass;
  /** Overrides what policy is asked, as for a tool call. */
  about?: Pick<PolicyRequest, "action" | "args" | "tool">;
}

export function effect<Args, Result>(run: Run, call: Call, options: EffectOptions<Args, Result>): Promise<Result> {
  const { label } = call;
  if (run.task.effect === "read") {
    throw run.authoringError(`${label} is in a read skill. Declare effect: "write" or above, with resumable: true`);
  }
  if (typeof options?.run !== "function") throw run.authoringError(`${label} needs { args, run }`);
  if (options.once !== undefined && (typeof options.once !== "string" || options.once === "")) {
    throw run.authoringError(`The once of ${label} must be a string that names the business action`);
  }
  for (const name of ["settleAfter", "approvalTimeout"] as const) {
    const ms = options[name];
    if (ms !== undefined && !(typeof ms === "number" && ms >= 0))
      throw run.authoringError(`The ${name} of ${label} must be a number of milliseconds`);
  }
  // A mistake in the schema shows on the first call, even if policy asks for no approval then.
  if (options.editable !== undefined && !run.journal.has(slots.effect(call.name)))
    editableSchema(run, { effect: call.name, args: options.args, editable: options.editable });
  return storedEffect(run, call, { class: run.task.effect }, options);
}

/** Authorizes, runs and records an effect, or replays it. */
export async function storedEffect<Args, Result>(
  run: Run,
  call: Call,
  policy: PolicyView,
  given: EffectOptions<Args, Result>,
): Promise<Result> {
  const { calls } = run;
  const { entry, state: found, args } = findEffect(run, call, given.args, given.once);
  const attempts = new Attempts(run, call, { ...given, args }, found, entry?.order);
  if (!entry) {
    const { refused, edit } = await authorize(run, {
      call,
      subject: { effect: call.name, class: policy.class, args, editable: given.editable },
      question: { action: "legate.effect", effect: policy.class, args, ...policy.about },
      once: found.once,
      timeout: given.approvalTimeout,
      onDenied: given.onDenied,
    });
    if (refused) found.refusal = refused;
    if (edit) Object.assign(found, { edit, shownArgs: toShownArgs(withEdit(args, edit)) });
  }
  if (entry && found.status !== "started" && !found.retries) registerCompensation(attempts);
  else {
    calls.effectsInFlight ??= new Set();
    calls.effectsInFlight.add(call);
    await calls
      .perform("effect", () => attempts.conclude(), { begun: true })
      .finally(() => calls.effectsInFlight?.delete(call));
  }
  await calls.deliver({ order: attempts.order as number });

  const { state } = attempts;
  if (state.mistake) throw run.authoringError(state.mistake);
  if (state.status !== "happened") throw decodeError(state.refusal ?? {}, new EffectRefused());
  calls.effectsReturned++;
  return decodeValue(state) as Result;
}

/**
 * Returns the effect's stored state, or its initial state if it is new. `args` is returned as a copy, so that the handler
 * cannot change it after approval. Pauses the task if the arguments differ from the stored ones.
 */
export function findEffect<Args>(run: Run, { name, label }: Call, given: Args, once?: string) {
  const args = checkedArgs(run, label, given);
  const entry = run.journal.get(slots.effect(name));
  const origin = entry?.value.origin;
  const keyedBy = origin ? { engine: run.engine, task: { ...run.task, id: origin } } : run;
  const key = effectDigest(keyedBy, "effect", { effect: name, args });
  if (entry && entry.value.key !== key)
    throw run.pause(
      diverged(label, `${label} has other args than when it first ran. Compute what can change inside a task.step`),
    );
  if (!entry) checkApprovedArgs(run, label, { effect: name, args });
  run.journal.reach(name);
  return { entry, args, state: entry?.value ?? planned(run, { name, key, args, once }) };
}

function checkedArgs<Args>(run: Run, label: string, given: Args): Args {
  try {
    const args = plainCopy(given);
    if (!run.secrets.any || !run.secrets.foundIn(JSON.stringify(args) ?? "")) return args;
  } catch (error) {
    if (!(error instanceof UnstorableError)) throw error;
    throw run.authoringError(
      `The args of ${label} must be plain JSON, but ${error.message}. Convert it, as with toISOString() or base64`,
    );
  }
  throw run.authoringError(
    `An argument of ${label} holds a credential, which must not be stored. Use it inside the call and leave it out`,
  );
}

/** An estimate of the size in memory, above which an effect's arguments are not stored for the timeline. */
const MAX_SHOWN_BYTES = 32 * 1024;

const toShownArgs = (args: unknown) => (estimateBytes(args) <= MAX_SHOWN_BYTES ? args : undefined);

function planned(
  { engine, task }: Run,
  effect: Pick<EffectState, "name" | "key" | "once"> & { args: unknown },
): EffectState {
  const { name, key, args, once } = effect;
  const claim = once && engine.hash(JSON.stringify(["once", task.principal.caller.tenant, once]));
  return { name, key, status: "not_happened", startedAt: 0, once: claim, shownArgs: toShownArgs(args) };
}
