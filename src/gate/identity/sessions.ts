import { hash } from "node:crypto";
import type { Caller } from "../../agent/caller.js";
import { ANONYMOUS_OWNER } from "../../store/usage.js";
import type { Session } from "../session.js";
import { unauthenticated } from "./errors.js";

export const DEFAULT_TENANT = "default";

/** A tenant appears in URL paths and storage keys, so it is a plain name. */
export const TENANT = /^[A-Za-z0-9][\w.-]{0,127}$/;
/** An agent or a user: any well-formed text without control characters. */
export const NAME = /^[^\p{Cc}\p{Cs}]{1,512}$/u;
/** RFC 6749, section 3.3. */
export const SCOPE = /^[\x21\x23-\x5b\x5d-\x7e]{1,256}$/;
const MAX_SCOPES = 1000;
export const MAX_CHAIN = 16;

export interface SessionOptions extends Partial<Omit<Session, "caller" | "owner">> {
  issuer: string;
  caller: Partial<Caller> & { agent: string };
}

/** Creates a frozen session. Throws UNAUTHENTICATED if one of the caller's names is invalid. */
export function createSession(options: SessionOptions): Session {
  const { issuer, caller: named, credential, delegated = false, ...facts } = options;
  const caller = validateCaller(named);
  const identity = JSON.stringify([issuer, caller.tenant, caller.agent, caller.user ?? null]);
  const digest = hash("sha256", identity, "buffer").toString("base64url", 0, 16);
  const owner = facts.anonymous ? ANONYMOUS_OWNER + digest : digest;
  return attachCredential({ ...facts, caller, issuer, owner, delegated }, credential);
}

export function signedSession(session: Session, signedBy: string): Session {
  return attachCredential({ ...session, signedBy }, session.credential);
}

/** Whether a string, or a JSON value at any depth, contains the session's secret. */
export function containsCredential({ credential }: Session, value: unknown): boolean {
  if (!credential) return false;
  if (contains(value, credential.value)) return true;
  if (credential.kind !== "basic") return false;
  return contains(value, Buffer.from(credential.value, "base64").toString().replace(/^.*?:/s, ""));
}

function contains(value: unknown, secret: string): boolean {
  // Ignore a very short secret, which would match ordinary text.
  if (typeof value === "string") return value.length >= secret.length && secret.length >= 12 && value.includes(secret);
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) {
    for (const item of value) if (contains(item, secret)) return true;
    return false;
  }
  if (value instanceof Buffer) return secret.length >= 12 && value.includes(secret);
  for (const key in value) {
    if (contains(key, secret) || contains((value as Record<string, unknown>)[key], secret)) return true;
  }
  return false;
}

/** Attaches the credential as a non-enumerable property, so that logs, JSON and copies omit it. */
function attachCredential(session: Session, credential: Session["credential"]): Session {
  return Object.freeze(Object.defineProperty(session, "credential", { value: credential, enumerable: false }));
}

function validateCaller(caller: SessionOptions["caller"]): Caller {
  const { tenant = DEFAULT_TENANT, agent, user, scopes = [], chain = [] } = caller;
  if (!matches(tenant, TENANT))
    throw invalidField("tenant", "a plain name: up to 128 letters, digits, '.', '_' and '-'");
  if (!matches(agent, NAME)) throw invalidField("agent", "1 to 512 printable characters");
  if (user !== undefined && !matches(user, NAME)) throw invalidField("user", "1 to 512 printable characters");
  if (!allMatch(scopes, SCOPE, MAX_SCOPES)) throw invalidField("scopes", `at most ${MAX_SCOPES} OAuth scope names`);
  if (!allMatch(chain, NAME, MAX_CHAIN)) throw invalidField("chain", `at most ${MAX_CHAIN} agent names`);
  return Object.freeze({
    tenant,
    agent,
    ...(user !== undefined && { user }),
    scopes: Object.freeze([...new Set(scopes)]),
    chain: Object.freeze([...chain]),
  });
}

const matches = (value: unknown, pattern: RegExp) => typeof value === "string" && pattern.test(value);

const allMatch = (values: unknown, pattern: RegExp, maxLength: number) =>
  Array.isArray(values) && values.length <= maxLength && values.every((value) => matches(value, pattern));

const invalidField = (field: string, expected: string) =>
  unauthenticated(`The credential's ${field} must be ${expected}`);
