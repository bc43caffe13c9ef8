/**
 * Console sessions. A request needs both an HttpOnly cookie and a key, which the page keeps in local storage and sends
 * as a header. A cross-site request has no key. Neither has a server on another port of this host, which receives the
 * cookie.
 */
import { randomBytes } from "node:crypto";
import { unauthenticated } from "../../gate/identity/errors.js";
import { createSession } from "../../gate/identity/sessions.js";
import type { Incoming, Session } from "../../gate/session.js";
import { permissionDenied } from "../../protocol/errors.js";
import { hasSignedOut, signOut } from "../../store/replays.js";
import { sealedCookie } from "./cookies.js";
import type { ConsoleUser } from "./id-token.js";
import type { ConsoleOptions } from "./options.js";
import { checkHost } from "./rebinding.js";

interface SessionCookie extends ConsoleUser {
  id: string;
  issuedAt: number;
  expiresAt: number;
}

const KEY_HEADER = "x-legate-console";
/** Browsers silently drop a larger cookie. */
const MAX_COOKIE_LENGTH = 4000;

export const randomId = (): string => randomBytes(16).toString("base64url");

export type ConsoleSessions = ReturnType<typeof createConsoleSessions>;

export function createConsoleSessions(options: ConsoleOptions) {
  const { deployment, gate } = options;
  const cookie = sealedCookie<SessionCookie>(options, "session", "Strict");
  const deriveKey = deployment.secret.hasher("console key");

  function presented(incoming: Incoming): SessionCookie | undefined {
    const key = incoming.headers[KEY_HEADER];
    const signedIn = key === undefined ? undefined : cookie.read(incoming);
    // Compare hashes, so that the timing reveals nothing about the key.
    return signedIn && deriveKey(deriveKey(signedIn.id)) === deriveKey(String(key)) ? signedIn : undefined;
  }

  async function admit(signedIn: SessionCookie, incoming: Incoming, isOperatorApi: boolean): Promise<Session> {
    checkHost(options, incoming);
    const session = toSession(signedIn, isOperatorApi);
    if ((await hasSignedOut(deployment.database, signedIn.id)) || !(await gate.isValid(session))) {
      throw unauthenticated("This console session has ended. Sign in again");
    }
    return session;
  }

  return {
    presented,

    authenticate(incoming: Incoming): Promise<Session> | undefined {
      const signedIn = presented(incoming);
      return signedIn && admit(signedIn, incoming, incoming.url.startsWith("/_legate/"));
    },

    /** The session with which this request's user calls the agent in the playground. */
    inPlayground(incoming: Incoming): Promise<Session> | undefined {
      const signedIn = presented(incoming);
      return signedIn && admit(signedIn, incoming, false);
    },

    /** Starts a session. Returns its Set-Cookie header and its key. */
    async begin(person: ConsoleUser): Promise<{ cookie: string; key: string }> {
      const now = Date.now();
      const signedIn = { ...person, id: randomId(), issuedAt: now, expiresAt: now + deployment.config.console.session };
      const by = toSession(signedIn, true);
      const header = cookie.write(signedIn);
      if (header.length > MAX_COOKIE_LENGTH) {
        throw permissionDenied("This user's scopes do not fit in a cookie. Give their roles fewer scopes");
      }
      if (!(await gate.isValid(by))) throw permissionDenied("An operator has blocked this user");
      await deployment.commits.commit([], [{ action: "console.sign_in", by, detail: { session: signedIn.id } }]);
      return { cookie: header, key: deriveKey(signedIn.id) };
    },

    /** Ends the request's session on every node. Returns the Set-Cookie header that deletes the cookie. */
    async end(incoming: Incoming): Promise<string | undefined> {
      const signedIn = presented(incoming);
      if (!signedIn) return undefined;
      const { id: credentialId, expiresAt } = signedIn;
      await signOut(deployment, { ...toSession(signedIn, true), credentialId, expiresAt });
      return cookie.write();
    },
  };
}

/** The playground calls under a different agent name, because an agent cannot approve its own tasks. */
function toSession(signedIn: SessionCookie, isOperatorApi: boolean): Session {
  const { id, issuer, tenant, user, aliases, pairwise, scopes, issuedAt, expiresAt } = signedIn;
  const caller = { tenant, agent: isOperatorApi ? "legate:console" : "legate:playground", user, scopes };
  return createSession({
    issuer,
    caller,
    aliases,
    pairwise,
    issuedAt,
    expiresAt,
    credentialId: id,
    ...(isOperatorApi && { console: true }),
  });
}
