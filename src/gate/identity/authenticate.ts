import type { Authenticate, Incoming, Session } from "../session.js";
import { anonymousSession } from "./anonymous.js";
import type { Verify } from "./cache.js";
import { certificateVerifier } from "./certificates.js";
import type { AuthConfig, CustomCaller } from "./config.js";
import { type PossessionOptions, provePossession, refuseDpop } from "./possession.js";
import { isUnauthenticated, unauthenticated } from "./refusal.js";
import { createSession } from "./sessions.js";

export interface AuthenticateOptions extends PossessionOptions {
  auth: AuthConfig;
  verifiers: Record<"token" | "apiKey" | "basic", Verify>;
  anonymous: boolean;
  /** Returns why a verified session is no longer valid, or undefined if it is valid. */
  lapsed(session: Session): string | undefined;
  challenge(): string;
}

const MAX_CREDENTIAL = 16 * 1024;

/**
 * Authenticates a request by the first of these that it has: a custom authenticator's result, Authorization, X-API-Key,
 * a client certificate. An invalid credential never falls through to the next one or to anonymous access.
 */
export function createAuthenticate(options: AuthenticateOptions): Authenticate {
  const { auth, verifiers, anonymous, lapsed, challenge } = options;
  const verifyCertificate = certificateVerifier(auth.certificates);

  function admit(session: Session): Session {
    const reason = lapsed(session);
    if (reason) throw unauthenticated(`The credential ${reason}`);
    return session;
  }

  function present(value: string, verify: Verify, incoming: Incoming, dpop = false): Session | Promise<Session> {
    if (!value || value.length > MAX_CREDENTIAL)
      throw unauthenticated("The credential is empty, or longer than 16 KiB");
    const prove = (session: Session) =>
      session.boundTo || dpop ? provePossession(admit(session), incoming, options) : admit(session);
    const session = verify(value);
    return session instanceof Promise ? session.then(prove) : prove(session);
  }

  /** Rewrites a Bearer challenge to DPoP, the scheme that the caller used (RFC 9449, section 7.2). */
  async function presentDpop(value: string, incoming: Incoming): Promise<Session> {
    try {
      return await present(value, verifiers.token, incoming, true);
    } catch (error) {
      const asBearer = isUnauthenticated(error) && error.headers["www-authenticate"]?.startsWith("Bearer");
      throw asBearer ? refuseDpop(error.message, "invalid_token") : error;
    }
  }

  function byScheme(header: string, incoming: Incoming): Session | Promise<Session> {
    const space = header.indexOf(" ");
    const scheme = header.slice(0, Math.max(space, 0)).toLowerCase();
    const value = header.slice(space + 1).trim();
    if (scheme === "bearer") return present(value, verifiers.token, incoming);
    if (scheme === "dpop") return presentDpop(value, incoming);
    if (scheme === "basic" && auth.basic.length > 0) return present(value, verifiers.basic, incoming);
    throw unauthenticated(
      "Authorization must be a supported scheme and a credential, such as Bearer TOKEN",
      challenge(),
    );
  }

  const builtIn: Authenticate = (incoming) => {
    const { authorization, "x-api-key": apiKey } = incoming.headers;
    if (authorization !== undefined) return byScheme(authorization, incoming);
    if (apiKey !== undefined) return present(apiKey.toString(), verifiers.apiKey, incoming);
    const certificate = auth.certificates.length > 0 ? incoming.peerCertificate?.() : undefined;
    const session = certificate && verifyCertificate(certificate);
    if (session) return admit(session);
    if (certificate) throw unauthenticated("The client certificate names no known caller", challenge());
    if (anonymous) return admit(anonymousSession(incoming));
    throw unauthenticated("The request has no credential. The Agent Card lists the accepted schemes", challenge());
  };

  const custom = auth.authenticate;
  if (!custom) return builtIn;
  return (incoming) => {
    const decide = (caller: CustomCaller | undefined) => (caller ? admit(customSession(caller)) : builtIn(incoming));
    const answer = custom(incoming);
    return answer && "then" in answer ? Promise.resolve(answer).then(decide) : decide(answer);
  };
}

function customSession(caller: CustomCaller): Session {
  const delegated = caller.chain !== undefined && caller.chain.length > 0;
  return createSession({ issuer: "legate:custom", caller, delegated, expiresAt: caller.expiresAt });
}
