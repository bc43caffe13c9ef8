/** The most that a skill can do to the outside world, from least to most. */
export const EFFECT_CLASSES = ["read", "write", "external_write", "destructive"] as const;

export type EffectClass = (typeof EFFECT_CLASSES)[number];

export interface EffectContext {
  /**
   * Pass this to the other system as the idempotency key. It is derived from the tenant, owner, task, name and
   * arguments, so every attempt at this effect has the same one.
   */
  key: string;
  /** Aborts at the task's deadline. A cancel does not abort it: an effect that has begun is left to finish. */
  signal: AbortSignal;
}

export interface EffectOptions<Args, Result> {
  /** Everything that decides what the effect does, as JSON. It is what an approver sees and a policy judges. */
  args: Args;
  /** Does it. Throw `EffectRefused` when this attempt certainly did nothing. */
  run(args: Args, context: EffectContext): Result | Promise<Result>;
  /**
   * Looks up an attempt whose result was lost, and returns that result, or `null` if the other system has no record of
   * it. Returning `false` or an empty list is an authoring error.
   */
  reconcile?(
    args: Args,
    context: EffectContext,
  ): NoInfer<Result> | null | undefined | Promise<NoInfer<Result> | null | undefined>;
  /** Running it again with the same key is safe. */
  idempotent?: boolean;
  /**
   * Milliseconds from an attempt's start after which it can no longer take effect. Only then does `null` from
   * `reconcile` prove that it did not happen. After a crash, the time counts from a second after the intent was
   * recorded, or later if the store was slow.
   */
  settleAfter?: number;
  /** Names a business action. Within a tenant, only one effect with this name ever happens. */
  once?: string;
  /** Milliseconds to wait for its approval. After that it throws `EffectRefused` with the code `NOT_APPROVED`. */
  approvalTimeout?: number;
  /**
   * Undoes the effect if the task is later canceled, is rejected or fails. Legate replays the handler to reach this
   * function, running only steps on the way, and pauses the task if the handler does not get there.
   */
  compensate?(args: Args, context: EffectContext & { result: NoInfer<Result> }): unknown;
}

/** The effect did not happen, for certain. A handler may catch this; if it does not, the caller sees the message. */
export class EffectRefused extends Error {
  override readonly name = "EffectRefused";
  /** `ALREADY_CLAIMED` when another effect holds the same `once`, and `NOT_APPROVED` after `approvalTimeout`. */
  readonly code: "EFFECT_REFUSED" | "ALREADY_CLAIMED" | "NOT_APPROVED";

  constructor(message = "The effect was refused", options: ErrorOptions & { code?: EffectRefused["code"] } = {}) {
    super(message, options);
    this.code = options.code ?? "EFFECT_REFUSED";
  }
}

/** How a task ended, as `task.metadata.legate.outcome`. */
export type Outcome =
  "completed" | "rejected" | "canceled" | "failed_before_effect" | "failed_after_effect" | "unknown";

/** One entry of `task.metadata.legate.effects`. */
export type Evidence = {
  name: string;
  /** `started` shows only while the task runs; if the task ends there, it reads `unknown`. */
  status: "started" | "happened" | "not_happened" | "unknown";
  at: string;
  key?: string;
  /** `pending` shows only while the task runs; if the task ends there, it reads `not_run`. */
  compensation?: "pending" | "not_run" | "started" | "done" | "failed" | "unknown";
};
