import { retryAfter } from "../client/http-times.js";
import type { Reply } from "../egress/index.js";
import { backoff } from "../timing/backoff.js";
import type { PushSettings } from "./context.js";
import type { DeliveryProgress } from "./webhook-rows.js";

export interface DeliveryFailure {
  /** Shown to operators. It contains no text from the receiver, and only the origin of the URL. */
  problem: string;
  /** Trying again would not help. */
  final?: boolean;
  /** The receiver's Retry-After, in milliseconds. */
  wait?: number | undefined;
}

export function toDeliveryFailure({ status, headers }: Reply): DeliveryFailure | undefined {
  if (status >= 200 && status < 300) return undefined;
  return { problem: `The receiver answered ${status}`, final: status === 410, wait: retryAfter(headers) };
}

/** Returns the row changes that release a webhook until its next attempt, or that make it a dead letter. */
export function afterFailure(
  { failures, failing_since }: Pick<DeliveryProgress, "failures" | "failing_since">,
  { problem, final, wait = 0 }: DeliveryFailure,
  now: number,
  { backoff: base, maxBackoff: max, giveUpAfter }: PushSettings,
): Omit<DeliveryProgress, "delivered" | "position"> {
  const since = failing_since ?? now;
  const left = since + giveUpAfter - now;
  const dead = final || left <= 0 || wait > left;
  const jittered = backoff({ base, max, jitter: [1, 1.5] })(failures);
  return {
    node: "",
    due_at: dead ? null : Math.ceil(now + Math.min(Math.max(jittered, wait), left)),
    failures: failures + 1,
    failing_since: since,
    problem,
    dead_at: dead ? now : null,
  };
}
