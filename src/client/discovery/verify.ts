import type { PublicJwk } from "../../keys/signing-key.js";
import type { AgentCard } from "../../protocol/card.js";
import { isObject } from "../../protocol/values.js";
import { errorMessage, unsent } from "../errors.js";
import { type NormalizeOptions, normalizeCard } from "./normalize.js";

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

/** Validates a JWK set. `source` names it in error messages. */
export function keySet(given: unknown, source = "keys"): TrustedKeys {
  const keys = isObject(given) && given.keys;
  if (!Array.isArray(keys)) throw unsent("INVALID_OPTION", `${source} must be a JWK set: { "keys": [...] }`);
  for (const [index, key] of keys.entries()) {
    const problem = isObject(key) ? problemWith(key) : "is not an object";
    if (problem) throw unsent("INVALID_OPTION", `Key ${index + 1} of ${source} ${problem}`);
  }
  return { keys };
}

/** The required members of each key type (RFC 7638). Other types are ignored, unless the type looks like a typo. */
const MEMBERS = new Map([
  ["OKP", ["crv", "x"]],
  ["EC", ["crv", "x", "y"]],
  ["RSA", ["n", "e"]],
]);

const requiredMembers = ({ kty }: { kty?: unknown }) => ["kty", ...(MEMBERS.get(kty as string) ?? [])];

function problemWith(key: Record<string, unknown>): string | undefined {
  const missing = requiredMembers(key).find((name) => typeof key[name] !== "string" || !key[name]);
  if (missing) return `has no "${missing}"`;
  if (!MEMBERS.has(key.kty as string) && ("x" in key || "n" in key)) return 'has a "kty" that is not RSA, EC or OKP';
  const time = ["nbf", "exp"].find((name) => key[name] !== undefined && !isNumeric(key[name]));
  return time && `has an "${time}" that is not in seconds since 1970`;
}

const isNumeric = (value: unknown) => typeof value === "number" || (typeof value === "string" && /^\d+$/.test(value));

/** A key that is listed twice is revoked if either entry says so. */
function unrevoked({ keys }: TrustedKeys): TrustedKeys {
  const keyMaterial = (key: PublicJwk) => String(requiredMembers(key).map((name) => key[name as keyof PublicJwk]));
  const revoked = new Set(keys.filter(({ revoked }) => revoked).map(keyMaterial));
  return { keys: keys.filter((key) => !revoked.has(keyMaterial(key))) };
}

/**
 * Verifies a card, and returns the fields that the signature covers, normalized. Throws UNTRUSTED_CARD.
 *
 * The signature may be over the card as served, over the specification's canonical form, or over the forms that the
 * JavaScript and Python SDKs sign. A key's `nbf`, `exp` and `revoked` are honored, and a key that the card itself
 * points to is never used.
 */
export async function verifyCard(
  json: unknown,
  trusted: TrustedKeys,
  options?: NormalizeOptions,
): Promise<{ card: AgentCard; signer: Signer }> {
  const keys = unrevoked(keySet(trusted));
  if (!isObject(json)) throw unsent("INVALID_CARD", "The card is not a JSON object");
  const signatures = await import("../../keys/card-signature.js");
  const { card, kid, thumbprint } = await signatures.verifyCard(json, keys).catch((error) => {
    const message = `${errorMessage(error)}. The agent must sign its card, as it is served, with one of keys`;
    throw unsent("UNTRUSTED_CARD", message, error);
  });
  return { card: normalizeCard(card, options), signer: { kid, thumbprint } };
}
