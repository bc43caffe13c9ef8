/** Sessions for callers without a credential, who may use only skills marked `anonymous`. */
import { hash, randomUUID } from "node:crypto";
import type { Incoming, Session } from "../session.js";
import { unauthenticated } from "./errors.js";
import { createSession } from "./sessions.js";

/** Carries a secret that an anonymous caller chooses, and sends again to access its earlier tasks. */
const ANONYMOUS_HEADER = "legate-anonymous-id";

/** Requests with the same id share an owner. A request without an id gets an owner of its own. */
export function anonymousSession({ headers }: Incoming): Session {
  const anonymousId = headers[ANONYMOUS_HEADER]?.toString();
  if (anonymousId !== undefined && !looksRandom(anonymousId)) {
    throw unauthenticated("Legate-Anonymous-Id must be 32 to 128 random letters, digits, '-' or '_', such as a UUID");
  }
  return createSession({
    issuer: `legate:anonymous:${hash("sha256", anonymousId ?? randomUUID(), "base64url")}`,
    caller: { agent: "anonymous" },
    anonymous: true,
    credential: anonymousId === undefined ? undefined : { kind: "anonymous", value: anonymousId },
  });
}

/** Rejects placeholders, such as the nil UUID, that many callers would share. It cannot prove randomness. */
function looksRandom(anonymousId: string): boolean {
  return /^[\w-]{32,128}$/.test(anonymousId) && new Set(anonymousId).size >= 6;
}
