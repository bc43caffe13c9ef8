/** Sessions for callers without a credential, who may use only skills marked `anonymous`. */
import { hash, randomUUID } from "node:crypto";
import type { Incoming, Session } from "../session.js";
import { unauthenticated } from "./refusal.js";
import { createSession } from "./sessions.js";

/** Carries a secret that an anonymous caller chooses, and sends again to access its earlier tasks. */
const ANONYMOUS_HEADER = "legate-anonymous-id";

/** Requests with the same id share an owner. A request without an id gets an owner of its own. */
export function anonymousSession({ headers }: Incoming): Session {
  const handle = headers[ANONYMOUS_HEADER]?.toString();
  if (handle !== undefined && !looksRandom(handle)) {
    throw unauthenticated("Legate-Anonymous-Id must be 32 to 128 random letters, digits, '-' or '_', such as a UUID");
  }
  return createSession({
    issuer: `legate:anonymous:${hash("sha256", handle ?? randomUUID(), "base64url")}`,
    caller: { agent: "anonymous" },
    anonymous: true,
    credential: handle === undefined ? undefined : { kind: "anonymous", value: handle },
  });
}

/** Rejects placeholders, such as the nil UUID, that many callers would share. It cannot prove randomness. */
function looksRandom(handle: string): boolean {
  return /^[\w-]{32,128}$/.test(handle) && new Set(handle).size >= 6;
}
