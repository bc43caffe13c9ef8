/** Authentication: turns a request's credentials into a session. */
import type { SecurityRequirement, SecurityScheme } from "../../protocol/card.js";
import type { JsonObject } from "../../protocol/types.js";
import type { Authenticate, Session } from "../session.js";
import { createAuthenticate } from "./authenticate.js";
import type { AuthConfig } from "./config.js";
import { type DevelopmentKeys, developmentGrants, ensureDevelopmentKeys } from "./development.js";
import { isUnauthenticated } from "./errors.js";
import type { ReplayCache } from "./possession.js";
import type { BaseUrls } from "./request-url.js";
import { challenges, requirements, resourceMetadata, securitySchemes } from "./schemes.js";
import { createVerifiers, type VerifierOptions } from "./verifiers.js";

export { type FindApiKey, generateApiKey, hashApiKey } from "./api-keys.js";
export { hashPassword } from "./basic.js";
export type { ApiKey, AuthConfig, CustomAuthenticator, CustomCaller } from "./config.js";
export { type DevelopmentKeys, findDevelopmentKeys } from "./development.js";
export type { BaseUrls } from "./request-url.js";
export { resourceMetadataUrl } from "./schemes.js";
export { containsCredential, createSession } from "./sessions.js";

export interface IdentityOptions extends VerifierOptions {
  auth?: AuthConfig;
  /** Where to store the development keys, and the caller key's scopes. Used only when there is no `auth`. */
  development?: { directory: string; scopes: readonly string[] };
  /** The scopes to publish in the card's OAuth flows and in the resource metadata. */
  scopes?: readonly string[];
  /** Gives a request without credentials an anonymous session instead of a 401. */
  anonymous?: boolean;
  /** Needed for DPoP. Called on each request, because the ports may not be bound yet. */
  baseUrls?: BaseUrls;
  replays: ReplayCache;
  /** Called on every request, so it must do no I/O. */
  isRevoked?(session: Session): boolean;
}

export interface Identity {
  authenticate: Authenticate;
  /**
   * Whether the session is not expired, revoked or withdrawn by its issuer. A stored session has no credential, so only
   * the first two are checked. While the issuer is down, the session stays valid.
   */
  isValid(session: Session): Promise<boolean>;
  /** The `WWW-Authenticate` header for a request that needs a credential and has none. */
  challenge(): string;
  securitySchemes: Record<string, SecurityScheme>;
  requirementsFor(scopes: readonly string[]): SecurityRequirement[];
  /** Returns the RFC 9728 metadata for the server at this public URL. */
  resourceMetadata(resource: string): JsonObject;
  developmentKeys?: DevelopmentKeys;
}

export const NO_AUTH: AuthConfig = { issuers: [], apiKeys: [], basic: [], certificates: [], recheck: 60_000 };

export async function createIdentity(options: IdentityOptions): Promise<Identity> {
  const { development, baseUrls, replays, scopes = [], anonymous = false, isRevoked = () => false } = options;
  let auth = options.auth ?? NO_AUTH;
  let developmentKeys: DevelopmentKeys | undefined;
  if (!options.auth && development) {
    developmentKeys = ensureDevelopmentKeys(development.directory);
    auth = { ...auth, apiKeys: developmentGrants(developmentKeys, development.scopes) };
  }

  const verifiers = await createVerifiers(auth, options);
  const apiKeys = auth.apiKeys.length > 0 || options.findApiKey !== undefined;
  const methods = { auth, apiKeys, scopes, dpop: baseUrls !== undefined && auth.issuers.length > 0 };
  const schemes = securitySchemes(methods);
  const challenge = () => challenges(methods, baseUrls?.("HTTP+JSON")[0]);

  function invalidReason(session: Session): "has expired" | "was revoked" | undefined {
    if (session.expiresAt !== undefined && !(Date.now() < session.expiresAt)) return "has expired";
    return isRevoked(session) ? "was revoked" : undefined;
  }

  return {
    authenticate: createAuthenticate({ auth, verifiers, anonymous, invalidReason, baseUrls, replays, challenge }),
    challenge,
    async isValid(session) {
      const { credential } = session;
      if (invalidReason(session)) return false;
      if (!credential || credential.kind === "anonymous") return true;
      try {
        const current = await verifiers[credential.kind](credential.value);
        const { scopes } = current.caller;
        return (
          !invalidReason(current) &&
          current.owner === session.owner &&
          session.caller.scopes.every((scope) => scopes.includes(scope))
        );
      } catch (error) {
        return !isUnauthenticated(error);
      }
    },
    securitySchemes: schemes,
    requirementsFor: (scopes) => requirements(schemes, scopes),
    resourceMetadata: (resource) => resourceMetadata(methods, resource),
    developmentKeys,
  };
}
