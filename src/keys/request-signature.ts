/** Signs and verifies HTTP requests (RFC 9421 with Content-Digest), in the Web Bot Auth form. Works in a browser. */

import { calculateJwkThumbprint } from "jose";
import { encode as toBase64url } from "jose/base64url";
import { type InnerList, serializeByteSequence, serializeInnerList, serializeString } from "structured-headers";
import { invalidSignature } from "./errors.js";
import {
  checkSignatureParams,
  covers,
  type HttpMessage,
  parseContentDigest,
  parseSignatures,
  signatureBase,
} from "./signature-base.js";
import {
  findAlgorithm,
  isInForce,
  type PublicJwk,
  SIGNING_ALGORITHMS,
  type SigningKey,
  toCryptoKey,
} from "./signing-key.js";

export interface SignableRequest {
  method: string;
  url: string | URL;
  headers?: HttpMessage["headers"];
  /** Exactly what is sent. For gRPC, the encoded message. */
  body?: string | Uint8Array;
}

export interface SignOptions {
  /** The origin whose key directory lists the key, sent as Signature-Agent. */
  agent?: string;
  /** In seconds: 60 by default, and 300 at most. */
  lifetime?: number;
  /** Further headers to cover, in lower case, where the request has them. */
  cover?: readonly string[];
}

/** Covered whenever they are present, since each changes what a request means. */
const COVERED = ["content-digest", "signature-agent", "authorization", "x-api-key", "idempotency-key"];

const encoder = new TextEncoder();
const toBytes = (body: SignableRequest["body"] = "") => (typeof body === "string" ? encoder.encode(body) : body);

/** Returns the headers to add to a request. They are valid for one attempt: sign again for a retry. */
export async function signRequest(
  request: SignableRequest,
  key: SigningKey,
  { agent, lifetime = 60, cover = [] }: SignOptions = {},
): Promise<Record<string, string>> {
  const { http, web } = SIGNING_ALGORITHMS[key.algorithm];
  const body = toBytes(request.body);
  const added: Record<string, string> = {};
  if (agent) added["signature-agent"] = serializeString(agent);
  if (body.length > 0) {
    added["content-digest"] = `sha-256=${serializeByteSequence(await crypto.subtle.digest("SHA-256", body))}`;
  }

  const message = toHttpMessage({ ...request, headers: { ...request.headers, ...added } });
  const headers = [...new Set([...COVERED, ...cover])].filter((name) => message.headers[name] !== undefined);
  const created = Math.floor(Date.now() / 1000);
  const nonce = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(64))));
  const terms = { created, keyid: key.thumbprint, alg: http, expires: created + lifetime, nonce, tag: "web-bot-auth" };
  const input: InnerList = [
    ["@method", "@authority", "@path", "@query", ...headers].map((name) => [name, new Map()]),
    new Map(Object.entries(terms)),
  ];
  const signature = await crypto.subtle.sign(web, key.privateKey, encoder.encode(signatureBase(message, input)));
  return {
    ...added,
    "signature-input": `sig1=${serializeInnerList(input)}`,
    signature: `sig1=${serializeByteSequence(signature)}`,
  };
}

/** Verifies a signed request against trusted keys, or throws INVALID_SIGNATURE. The caller must detect replays. */
export async function verifyRequest(
  request: SignableRequest,
  trusted: { keys: readonly PublicJwk[] },
): Promise<{ thumbprint: string; expiresAt: number }> {
  const message = toHttpMessage(request);
  const body = toBytes(request.body);
  const signatures = parseSignatures(message);
  for (const jwk of trusted.keys.filter(isInForce)) {
    const algorithm = findAlgorithm(jwk);
    if (!algorithm) continue;
    const thumbprint = await calculateJwkThumbprint(jwk);
    const { input, bytes } = signatures.find(({ keyId }) => keyId === thumbprint || keyId === jwk.kid) ?? {};
    if (!input || !bytes) continue;

    const { http, web } = SIGNING_ALGORITHMS[algorithm];
    const expiresAt = checkSignatureParams(input, { algorithm: http, url: message.url, hasBody: body.length > 0 });
    const base = encoder.encode(signatureBase(message, input));
    if (!(await crypto.subtle.verify(web, await toCryptoKey(jwk, algorithm), bytes, base))) {
      throw invalidSignature("The signature does not match the request");
    }
    if (covers(input, "content-digest")) await checkDigest(message, body);
    return { thumbprint, expiresAt };
  }
  throw invalidSignature("The request is signed by no trusted key that is in force");
}

async function checkDigest(message: HttpMessage, body: Uint8Array): Promise<void> {
  const { algorithm, bytes } = parseContentDigest(message);
  const actual = new Uint8Array(await crypto.subtle.digest(algorithm, body));
  if (toBase64url(actual) !== toBase64url(bytes)) throw invalidSignature("The body does not match Content-Digest");
}

function toHttpMessage({ method, url, headers = {} }: SignableRequest): HttpMessage {
  const { origin, pathname, search } = new URL(url);
  const named = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  return { method: method.toUpperCase(), url: origin + pathname + search, headers: Object.fromEntries(named) };
}
