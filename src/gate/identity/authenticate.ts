import { hash, randomUUID } from "node:crypto";
import type { Authenticate, Incoming, Session } from "../session.js";
import type { CachedVerifier } from "./cache.js";
import { certificateVerifier } from "./certificates.js";
import type { AuthConfig, CustomCaller } from "./config.js";
import { isUnauthenticated, unauthenticated } from "./errors.js";
import { dpopError, type PossessionOptions, verifyPossession } from "./possession.js";
import { createSession } from "./sessions.js";

export interface AuthenticateOptions extends PossessionOptions {
  auth: AuthConfig;
  verifiers: Record<"token" | "apiKey" | "basic", CachedVerifier>;
  anonymous: boolean;
  /** Returns why a verified session is no longer valid, or undefined if it is valid. */
  invalidReason(session: Session): string | undefined;
  challenge(): string;
}

const MAX_CREDENTIAL_LENGTH = 16 * 1024;

/**
 * Authenticates a request by the first of these that it has: a custom authenticator's result, Authorization, X-API-Key,
 * a client certificate. An invalid credential never falls through to the next one or to anonymous access.
 */
export function createAuthenticate(options: AuthenticateOptions): Authenticate {
  const { auth, verifiers, anonymous, invalidReason, challenge } = options;
  const verifyCertificate = certificateVerifier(auth.certificates);

  function requireValid(session: Session): Session {
    const reason = invalidReason(session);
    if (reason) throw unauthenticated(`The credential ${reason}`);
    return session;
  }

  function verifyCredential(
    value: string,
    verify: CachedVerifier,
    incoming: Incoming,
    dpop = false,
  ): Session | Promise<Session> {
    if (!value || value.length > MAX_CREDENTIAL_LENGTH)
      throw unauthenticated("The credential is empty, or longer than 16 KiB");
    const prove = (session: Session) =>
      session.boundTo || dpop ? verifyPossession(requireValid(session), incoming, options) : requireValid(session);
    const session = verify(value);
    return session instanceof Promise ? session.then(prove) : prove(session);
  }

  /** Rewrites a Bearer challenge to DPoP, the scheme that the caller used (RFC 9449, section 7.2). */
  async function verifyDpop(value: string, incoming: Incoming): Promise<Session> {
    try {
      return await verifyCredential(value, verifiers.token, incoming, true);
    } catch (error) {
      const asBearer = isUnauthenticated(error) && error.headers["www-authenticate"]?.startsWith("Bearer");
      throw asBearer ? dpopError(error.message, "invalid_token") : error;
    }
  }

  function verifyAuthorizationHeader(header: string, incoming: Incoming): Session | Promise<Session> {
    const space = header.indexOf(" ");
    const scheme = header.slice(0, Math.max(space, 0)).toLowerCase();
    const value = header.slice(space + 1).trim();
    if (scheme === "bearer") return verifyCredential(value, verifiers.token, incoming);
    if (scheme === "dpop") return verifyDpop(value, incoming);
    if (scheme === "basic" && auth.basic.length > 0) return verifyCredential(value, verifiers.basic, incoming);
    throw unauthenticated(
      "Authorization must be a supported scheme and a credential, such as Bearer TOKEN",
      challenge(),
    );
  }

  const builtIn: Authenticate = (incoming) => {
    const { authorization, "x-api-key": apiKey } = incoming.headers;
    if (authorization !== undefined) return verifyAuthorizationHeader(authorization, incoming);
    if (apiKey !== undefined) return verifyCredential(apiKey.toString(), verifiers.apiKey, incoming);
    const certificate = auth.certificates.length > 0 ? incoming.peerCertificate?.() : undefined;
    const session = certificate && verifyCertificate(certificate);
    if (session) return requireValid(session);
    if (certificate) throw unauthenticated("The client certificate names no known caller", challenge());
    if (anonymous) return requireValid(anonymousSession(incoming));
    throw unauthenticated("The request has no credential. The Agent Card lists the accepted schemes", challenge());
  };

  const custom = auth.authenticate;
  if (!custom) return builtIn;
  return (incoming) => {
    const decide = (caller: CustomCaller | undefined) =>
      caller ? requireValid(customSession(caller)) : builtIn(incoming);
    const answer = custom(incoming);
    return answer && "then" in answer ? Promise.resolve(answer).then(decide) : decide(answer);
  };
}

function customSession(caller: CustomCaller): Session {
  const delegated = caller.chain !== undefined && caller.chain.length > 0;
  return createSession({ issuer: "legate:custom", caller, delegated, expiresAt: caller.expiresAt });
}

/** Carries a secret that an anonymous caller chooses, and sends again to access its earlier tasks. */
const ANONYMOUS_HEADER = "legate-anonymous-id";

/** For skills marked `anonymous`. Requests with the same id share an owner, and one without an id has its own. */
function anonymousSession({ headers }: Incoming): Session {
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
