/** Parses HTTP Message Signatures (RFC 9421), checks their parameters and builds the signed text. No cryptography. */
import {
  type Dictionary,
  type InnerList,
  type Item,
  isInnerList,
  parseDictionary,
  serializeInnerList,
  serializeItem,
} from "structured-headers";
import { invalidSignature } from "./errors.js";

export interface HttpMessage {
  method: string;
  /** The absolute URL, with its path and query as they are sent. */
  url: string;
  /** With lower-case names. */
  headers: Record<string, string | string[] | undefined>;
}

/** A signature parsed from a request. It is not verified yet. */
export interface PresentedSignature {
  keyId: string;
  input: InnerList;
  bytes: Uint8Array;
}

/** A signature's longest lifetime, and the tolerated clock skew, in seconds. */
const MAX_LIFETIME = 300;
export const MAX_SKEW = 30;
const MAX_SIGNATURES = 4;
const MAX_COMPONENTS = 32;

export function readHeader({ headers }: HttpMessage, name: string): string | undefined {
  const value = Object.hasOwn(headers, name) ? headers[name] : undefined;
  return Array.isArray(value) ? value.join(", ") : value?.trim();
}

function parseDictionaryHeader(message: HttpMessage, name: string): Dictionary {
  try {
    return parseDictionary(readHeader(message, name) ?? "");
  } catch {
    throw invalidSignature(`The ${name} header is not a structured dictionary (RFC 9651)`);
  }
}

/** Parses a request's signatures. Throws if there is none. */
export function parseSignatures(message: HttpMessage): PresentedSignature[] {
  const inputs = parseDictionaryHeader(message, "signature-input");
  const values = parseDictionaryHeader(message, "signature");
  if (inputs.size === 0) throw invalidSignature("The request must be signed, with Signature and Signature-Input");
  if (inputs.size > MAX_SIGNATURES) throw invalidSignature(`The request has more than ${MAX_SIGNATURES} signatures`);
  return [...inputs].map(([label, input]) => {
    const keyId = input[1].get("keyid");
    const bytes = values.get(label)?.[0];
    if (!isInnerList(input) || typeof keyId !== "string" || !(bytes instanceof ArrayBuffer)) {
      throw invalidSignature("Each Signature-Input needs its components, a keyid, and a Signature of the same label");
    }
    return { keyId, input, bytes: new Uint8Array(bytes) };
  });
}

export function covers([components]: InnerList, name: string): boolean {
  return components.some(([component, parameters]) => component === name && parameters.size === 0);
}

/** Rejects a signature that has expired, covers too little or names another algorithm. Returns its expiry in ms. */
export function checkSignatureParams(
  input: InnerList,
  { algorithm, url, hasBody }: { algorithm: string; url: string; hasBody: boolean },
): number {
  const [components, parameters] = input;
  const created = parameters.get("created");
  const expires = parameters.get("expires") ?? Number(created) + MAX_LIFETIME;
  const now = Date.now() / 1000;
  if (typeof created !== "number" || typeof expires !== "number") {
    throw invalidSignature("The signature needs created, and any expires, in seconds since the epoch");
  }
  if (created > now + MAX_SKEW) throw invalidSignature("The signature was created in the future. Check the clock");
  if (expires <= now) throw invalidSignature("The signature has expired");
  if (expires - created > MAX_LIFETIME) throw invalidSignature(`A signature may live ${MAX_LIFETIME} s at most`);
  if ((parameters.get("alg") ?? algorithm) !== algorithm) throw invalidSignature(`This key's alg is ${algorithm}`);

  const has = (name: string) => covers(input, name);
  const target = has("@target-uri") || (has("@authority") && (has("@path") || has("@request-target")));
  if (!has("@method") || !target) throw invalidSignature("The signature must cover @method, @authority and @path");
  if (url.includes("?") && !["@query", "@request-target", "@target-uri"].some(has)) {
    throw invalidSignature("With a query, the signature must cover @query");
  }
  if (hasBody && !has("content-digest")) throw invalidSignature("With a body, the signature must cover content-digest");
  if (components.length > MAX_COMPONENTS)
    throw invalidSignature(`A signature may cover at most ${MAX_COMPONENTS} components`);
  return Math.ceil(expires * 1000);
}

/** Parses the Content-Digest header (RFC 9530). */
export function parseContentDigest(message: HttpMessage): { algorithm: "SHA-256" | "SHA-512"; bytes: Uint8Array } {
  const digests = parseDictionaryHeader(message, "content-digest");
  for (const algorithm of ["SHA-512", "SHA-256"] as const) {
    const bytes = digests.get(algorithm.toLowerCase())?.[0];
    if (bytes instanceof ArrayBuffer) return { algorithm, bytes: new Uint8Array(bytes) };
  }
  throw invalidSignature("Content-Digest must give sha-256 or sha-512");
}

/** Returns the Signature-Agent if the signature covers it, whether it is a string or a dictionary member. */
export function signatureAgent(message: HttpMessage, [components]: InnerList): string | undefined {
  const component = components.find(([name]) => name === "signature-agent");
  return component && /^"([^"]*)"/.exec(componentValue(message, component))?.[1];
}

/** Builds the text that is signed: RFC 9421, section 2.5. */
export function signatureBase(message: HttpMessage, input: InnerList): string {
  const lines = new Map(input[0].map((component) => [serializeItem(component), componentValue(message, component)]));
  if (lines.size < input[0].length) throw invalidSignature("The signature covers a component twice");
  let base = "";
  for (const [name, value] of lines) base += `${name}: ${value}\n`;
  return `${base}"@signature-params": ${serializeInnerList(input)}`;
}

const requestTarget = (url: string) => url.slice(url.indexOf("/", "https://".length));

const DERIVED = new Map<unknown, (message: HttpMessage) => string>([
  ["@method", ({ method }) => method],
  ["@target-uri", ({ url }) => url],
  ["@scheme", ({ url }) => url.slice(0, url.indexOf(":"))],
  ["@authority", ({ url }) => new URL(url).host],
  ["@request-target", ({ url }) => requestTarget(url)],
  ["@path", ({ url }) => requestTarget(url).replace(/\?.*/s, "")],
  ["@query", ({ url }) => /\?.*/s.exec(url)?.[0] ?? "?"],
]);

function componentValue(message: HttpMessage, [name, parameters]: Item): string {
  const key = parameters.get("key");
  let value: string | undefined;
  if (typeof name === "string" && parameters.size === 0) {
    value = name.startsWith("@") ? DERIVED.get(name)?.(message) : readHeader(message, name);
  } else if (typeof name === "string" && parameters.size === 1 && typeof key === "string") {
    const member = parseDictionaryHeader(message, name).get(key);
    value = member && (isInnerList(member) ? serializeInnerList(member) : serializeItem(member));
  }
  if (value === undefined) throw invalidSignature("The signature covers a component that is absent or not supported");
  return value;
}
