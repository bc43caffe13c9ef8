import { A2AError } from "../protocol/errors.js";

/** The kinds of outage, with descriptions that are safe to show to callers. The driver's error is only logged. */
export const OUTAGE_REASONS = {
  full: "its disk is full",
  readOnly: "it cannot be written to",
  damaged: "it is damaged",
  moved: "one of its files was moved or deleted",
  busy: "it is locked by other work",
  failing: "the system could not read or write it",
  rotated: "its secret has been rotated since this process last read its keys",
  unreachable: "it cannot be reached",
  failover: "it has failed over, and the nodes are checking that nothing was lost",
  restored: "it went back in time, and its unfinished tasks are being marked",
};

export type OutageKind = keyof typeof OUTAGE_REASONS;

/** The store is temporarily unavailable. A caller may retry. */
export class Outage extends A2AError {
  constructor(
    readonly trouble: OutageKind,
    cause: unknown,
  ) {
    super("UNAVAILABLE", `The store is unavailable: ${OUTAGE_REASONS[trouble]}. Send the same request again shortly`, {
      headers: { "retry-after": "1" },
      cause,
    });
  }
}
