import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { LimitOptions, RetryOptions } from "./call-options.js";

/** The kinds of change that a skill may make to the outside world, from least to most dangerous. */
export const EFFECT_CLASSES = ["read", "write", "external_write", "destructive"] as const;

export type EffectClass = (typeof EFFECT_CLASSES)[number];

export interface EffectContext {
  /**
   * Pass this to the other system as the idempotency key. It is derived from the tenant, owner, task, name and
   * arguments, so every attempt at this effect has the same one.
   */
  key: string;
  /** Aborts at the task's deadline. Canceling the task does not abort it, so that a started effect can finish. */
  signal: AbortSignal;
}

export interface EffectOptions<Args, Result> {
  /** Everything that determines what the effect does, as JSON. Approvers see it, and policy rules can test it. */
  args: Args;
  /** Performs the effect. Throw `EffectRefused` only if this attempt certainly changed nothing. */
  run(args: Args, context: EffectContext): Result | Promise<Result>;
  /**
   * Looks up an attempt whose result was lost, and returns that result, or `null` if the other system has no record of
   * it. Returning `false` or an empty list is an authoring error.
   */
  reconcile?(
    args: Args,
    context: EffectContext,
  ): NoInfer<Result> | null | undefined | Promise<NoInfer<Result> | null | undefined>;
  /** Set to true if running the effect again with the same `key` is safe. Legate can then retry it. */
  idempotent?: boolean;
  /**
   * Milliseconds from an attempt's start after which it can no longer take effect. Only then does `null` from
   * `reconcile` prove that it did not happen. After a crash, the time counts from a second after the intent was
   * recorded, or later if the store was slow.
   */
  settleAfter?: number;
  /** A key for a business action, such as `refund:${orderId}`. Within a tenant, only one effect with it happens. */
  once?: string;
  /** Milliseconds to wait for approval, after which the call throws `EffectRefused` with the code `NOT_APPROVED`. */
  approvalTimeout?: number;
  /**
   * With `"throw"`, a denial by an approver or by policy, or an approval that expires, throws `EffectRefused` with the
   * code `DENIED`. Without it, these end the task.
   */
  onDenied?: "throw";
  /**
   * Tries again after any error if the effect is `idempotent`, and in any case after an `EffectRefused` that has
   * `retryAfter`. One approval covers all the tries.
   */
  retry?: RetryOptions;
  limit?: LimitOptions;
  /**
   * An object schema for the fields of `args` that an approver may change. `run`, `reconcile` and `compensate` then get
   * the edited arguments. The schema only checks them, and its output is not used. `once` must not depend on these fields.
   */
  editable?: StandardSchemaV1;
  /**
   * Undoes the effect if the task is later canceled, is rejected or fails. Legate replays the handler to reach this
   * function, running only steps on the way, and pauses the task if the handler does not get there.
   */
  compensate?(args: Args, context: EffectContext & { result: NoInfer<Result> }): unknown;
}

/** The effect certainly did not happen. Unless the handler catches this, the caller sees its message. */
export class EffectRefused extends Error {
  override readonly name = "EffectRefused";
  /**
   * `ALREADY_CLAIMED`: another effect has the same `once`. `NOT_APPROVED`: `approvalTimeout` has passed.
   * `SUPERSEDED`: the owner has sent a message that the handler had not read from its inbox. `DENIED`: see `onDenied`.
   */
  readonly code: "EFFECT_REFUSED" | "ALREADY_CLAIMED" | "NOT_APPROVED" | "SUPERSEDED" | "DENIED";
  /** With `DENIED`, the reason that the approver or the rule gave. */
  readonly reason: string | undefined;
  /** The milliseconds after which another try may succeed. An effect with `retry` is then tried again. */
  readonly retryAfter: number | undefined;

  constructor(
    message = "The effect was refused",
    options: ErrorOptions & Partial<Pick<EffectRefused, "code" | "reason" | "retryAfter">> = {},
  ) {
    super(message, options);
    this.code = options.code ?? "EFFECT_REFUSED";
    this.reason = options.reason;
    this.retryAfter = options.retryAfter;
  }
}

/** How a task ended, reported in `task.metadata.legate.outcome`. `unknown` means that an effect may have happened. */
export type Outcome =
  "completed" | "rejected" | "canceled" | "failed_before_effect" | "failed_after_effect" | "unknown";

/** The record of one effect, reported in `task.metadata.legate.effects`. */
export type Evidence = {
  name: string;
  /** `started` appears only while the task runs. It becomes `unknown` if the task ends without a result. */
  status: "started" | "happened" | "not_happened" | "unknown";
  at: string;
  key?: string;
  /** `pending` appears only while the task runs. It becomes `not_run` if the task ends without compensating. */
  compensation?: "pending" | "not_run" | "started" | "done" | "failed" | "unknown";
};
