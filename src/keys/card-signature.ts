/** Agent Card signatures (A2A 1.0, section 8.4). Works in a browser. Both functions take the card as wire JSON. */

import type { JsonObject } from "@bufbuild/protobuf";
import { calculateJwkThumbprint, createLocalJWKSet, decodeProtectedHeader, FlattenedSign, flattenedVerify } from "jose";
import { encode as toBase64url } from "jose/base64url";
import type { AgentCard, AgentCardSignature } from "../protocol/card.js";
import { toInvalidParams } from "../protocol/validation-error.js";
import {
  canonicalize,
  exampleForm,
  pythonV03Form,
  specificationForm,
  toPythonJson,
  withoutEmpty,
} from "./card-forms.js";
import { invalidSignature } from "./errors.js";
import { isInForce, type PublicJwk, type SigningKey } from "./signing-key.js";

export interface VerifiedCard {
  /** Only what the signature covers. Use this in place of the card that was received. */
  card: JsonObject;
  reading: "served" | "specification" | "example" | "sdk" | "python" | "python-0.3";
  kid: string;
  /** The RFC 7638 thumbprint of the key that signed. */
  thumbprint: string;
}

interface CanonicalForm extends Pick<VerifiedCard, "card" | "reading"> {
  text: string;
}

const MAX_SIGNATURES = 16;

/**
 * Adds a signature over the specification's form of the card, and one for each official SDK that would read this card
 * differently. Signatures already on the card are kept, so it can be signed with two keys during a rotation.
 */
export async function signCard(card: AgentCard, key: SigningKey, { jku }: { jku?: string } = {}): Promise<AgentCard> {
  const { signatures = [], ...content } = card;
  const texts = new Set(standardForms(JSON.parse(JSON.stringify(content))).map(({ text }) => text));
  const header = { alg: key.algorithm, typ: "JOSE", kid: key.kid, ...(jku && { jku }) };
  const added = [...texts].map(async (text) => {
    const jws = await new FlattenedSign(new TextEncoder().encode(text)).setProtectedHeader(header).sign(key.privateKey);
    return { protected: jws.protected ?? "", signature: jws.signature };
  });
  return { ...content, signatures: [...signatures, ...(await Promise.all(added))] };
}

/** Verifies a card against keys that the operator trusts. A key that the card points to (`jku`, `jwk`) is never used. */
export async function verifyCard(card: object, trusted: { keys: readonly PublicJwk[] }): Promise<VerifiedCard> {
  const { signatures, ...content } = card as JsonObject;
  if (!Array.isArray(signatures) || signatures.length === 0) throw invalidSignature("The card is not signed");
  if (signatures.length > MAX_SIGNATURES) throw invalidSignature(`The card has more than ${MAX_SIGNATURES} signatures`);

  const candidates = await withTrustedKeys(signatures as unknown as AgentCardSignature[], trusted.keys);
  if (candidates.length === 0) throw invalidSignature("The card is signed by no trusted key that is in force");
  for (const { text, ...covered } of allForms(content)) {
    const payload = toBase64url(text);
    for (const { jws, getKey, ...signer } of candidates) {
      const verified = await flattenedVerify({ ...jws, payload }, getKey).catch(() => undefined);
      if (verified) return { ...covered, ...signer };
    }
  }
  throw invalidSignature("The card's signature does not match its content");
}

/** Pairs each signature with the trusted key that its header refers to, by kid or thumbprint. */
async function withTrustedKeys(signatures: AgentCardSignature[], keys: readonly PublicJwk[]) {
  const candidates = [];
  for (const jwk of keys.filter(isInForce)) {
    const thumbprint = await calculateJwkThumbprint(jwk).catch(() => undefined);
    for (const entry of signatures) {
      const kid = readKid(entry);
      if (!thumbprint || !kid || (kid !== jwk.kid && kid !== thumbprint)) continue;
      // jose's key set checks the header's algorithm against the key type, and rejects symmetric algorithms.
      const getKey = createLocalJWKSet({ keys: [{ ...jwk, kid }] });
      candidates.push({ jws: { protected: entry.protected, signature: entry.signature }, getKey, kid, thumbprint });
    }
  }
  return candidates;
}

function readKid(entry: AgentCardSignature): string | undefined {
  try {
    return decodeProtectedHeader(entry).kid;
  } catch {
    return undefined;
  }
}

/** Returns every form that a signer may have used, starting with the one that covers the most. */
function allForms(content: JsonObject): CanonicalForm[] {
  const served: CanonicalForm = { reading: "served", card: content, text: servedText(content) };
  const { signed, card } = pythonV03Form(content);
  const v03: CanonicalForm = {
    reading: "python-0.3",
    card,
    text: toPythonJson(canonicalize(signed), { integers: true }),
  };
  try {
    const [specified, ...pruned] = standardForms(content);
    const example = exampleForm(content);
    return [served, specified, { reading: "example", card: example, text: canonicalize(example) }, ...pruned, v03];
  } catch {
    // An A2A 0.3 card does not parse under the 1.0 schema.
    return [served, v03];
  }
}

function servedText(content: JsonObject): string {
  try {
    return canonicalize(content);
  } catch (error) {
    throw invalidSignature(`The card has no canonical form: ${(toInvalidParams(error, "card") as Error).message}`);
  }
}

function standardForms(content: JsonObject): [CanonicalForm, ...CanonicalForm[]] {
  const specified = specificationForm(content);
  const pruned = (withoutEmpty(specified) ?? {}) as JsonObject;
  const text = canonicalize(pruned);
  const card = specificationForm(pruned);
  return [
    { reading: "specification", card: specified, text: canonicalize(specified) },
    { reading: "sdk", card, text },
    { reading: "python", card, text: toPythonJson(text) },
  ];
}
