import type { PublicJwk } from "../../keys/signing-key.js";
import type { AgentCard } from "../../protocol/card.js";
import { isObject } from "../../protocol/values.js";
import { messageOf, unsent } from "../errors.js";
import { normalizeCard } from "./normalize.js";

/** A JWK set. A key may carry `nbf`, `exp` and `revoked`. */
export interface TrustedKeys {
  keys: readonly PublicJwk[];
}

/** The trusted key that signed a card. */
export interface Signer {
  kid: string;
  /** RFC 7638. */
  thumbprint: string;
}

/**
 * Verifies a card as it was served, and gives only what the signature covers, normalized. A key that the card points
 * to is never used. Throws UNTRUSTED_CARD.
 */
export async function verifyCard(json: unknown, trusted: TrustedKeys): Promise<{ card: AgentCard; signer: Signer }> {
  if (!Array.isArray(trusted.keys)) throw unsent("INVALID_OPTION", "keys must be a JWK set: { keys: [...] }");
  if (!isObject(json)) throw unsent("INVALID_CARD", "The card is not a JSON object");
  const signatures = await import("../../keys/card-signature.js");
  const { card, kid, thumbprint } = await signatures.verifyCard(json, trusted).catch((error) => {
    throw unsent("UNTRUSTED_CARD", messageOf(error), error);
  });
  return { card: normalizeCard(card), signer: { kid, thumbprint } };
}
