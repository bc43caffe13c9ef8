/** The reasons for which an effect does not happen, as its handler gets them in `EffectRefused`. */
import type { Refusal } from "../machine/slots.js";

export const REFUSALS = {
  ALREADY_CLAIMED: {
    code: "ALREADY_CLAIMED",
    message: "This action has already been done, or is under way, and is done only once",
  },
  NOT_APPROVED: { code: "NOT_APPROVED", message: "The action was not approved in time" },
  EXPIRED: { code: "DENIED", message: "The approval expired" },
  SUPERSEDED: { code: "SUPERSEDED", message: "The action did not begin, because the user has sent a new message" },
  EFFECT_REFUSED: { code: "EFFECT_REFUSED", message: "The effect did not happen" },
} as const satisfies Record<string, Refusal>;
