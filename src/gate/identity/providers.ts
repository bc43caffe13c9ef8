/** For each known identity provider, which claims hold the calling agent, the user and the roles. */

export type Claims = Readonly<Record<string, unknown>>;

export interface IdentityProvider {
  /** Set if all of the provider's customers share one issuer. */
  issuer?: string;
  /** Other values of `iss` under which the issuer signs for the same users, with the same keys. */
  otherIssuers?(issuer: string): string[];
  /** Whether ID tokens from the issuer `signIn` use the same user ids as `issuer`. */
  sharesUsers?(issuer: string, signIn: string): boolean;
  /** Anyone can get a token for any audience, so only the subjects in `grants` are accepted. */
  open?: true;
  /** The provider signs only ID tokens, so those are accepted in place of access tokens. */
  sendsIdTokens?: true;
  /** Tokens are JWT-SVIDs, which may have no `iss`, and the keys come in a SPIFFE bundle. */
  svid?: true;
  /** The claim to check in a token that has no `aud`. */
  audienceFallback?: string;
  /** The claims that name the calling application. The first one present is used. */
  agent: readonly string[];
  /** The claim with a user id that is the same for every application. Absent if tokens are only for workloads. */
  user?: string;
  /** The claim with that id in an ID token, if it differs from `user`. */
  idTokenUser?: string;
  /** Whether the application got the token for itself, with no user. */
  isService?(claims: Claims, agent: string): boolean;
  /** Claims whose values count as scopes, in addition to `scope` or `scp`. */
  roles?(audiences: readonly string[]): string[];
  /** Each scope starts with the name of its API and a slash. */
  prefixesScopes?: true;
  /** The ID token claim that lists a user's roles, in addition to `groups`. */
  idTokenRoles?: string;
}

const ENTRA_ISSUER = /^https:\/\/(?:login\.microsoftonline\.com\/([\w-]+)\/v2\.0|sts\.windows\.net\/([\w-]+)\/)$/;

const KNOWN_PROVIDERS = {
  entra: {
    // A tenant has one issuer for version 2.0 tokens and another for version 1.0.
    otherIssuers(issuer) {
      const [, v2, tenant = v2] = ENTRA_ISSUER.exec(issuer) ?? [];
      return tenant ? [`https://login.microsoftonline.com/${tenant}/v2.0`, `https://sts.windows.net/${tenant}/`] : [];
    },
    agent: ["azp", "appid"],
    user: "oid",
    isService: ({ idtyp, scp, oid, sub }) => idtyp === "app" || (scp === undefined && oid !== undefined && oid === sub),
    roles: () => ["roles"],
    idTokenRoles: "roles",
  },
  okta: {
    // An organization's authorization servers are paths on one host.
    sharesUsers: (issuer, signIn) => URL.parse(issuer)?.origin === new URL(signIn).origin,
    agent: ["cid"],
    user: "uid",
    idTokenUser: "sub",
    isService: ({ uid }) => uid === undefined,
  },
  auth0: {
    agent: ["client_id", "azp"],
    user: "sub",
    isService: ({ sub }, agent) => sub === `${agent}@clients`,
    roles: () => ["permissions"],
  },
  keycloak: {
    agent: ["azp", "client_id"],
    user: "sub",
    // A person could register a service account's name, so also require that the token has no session.
    isService: ({ clientHost, preferred_username, sid, session_state }, agent) =>
      clientHost !== undefined ||
      (preferred_username === `service-account-${agent.toLowerCase()}` && (sid ?? session_state) === undefined),
    roles: (audiences) => ["realm_access.roles", ...audiences.map((client) => `resource_access.${client}.roles`)],
    idTokenRoles: "realm_access.roles",
  },
  cognito: {
    audienceFallback: "client_id",
    agent: ["client_id"],
    user: "sub",
    roles: () => ["cognito:groups"],
    prefixesScopes: true,
    idTokenRoles: "cognito:groups",
  },
  google: {
    issuer: "https://accounts.google.com",
    otherIssuers: (issuer) => [issuer.replace(/^https:\/\//, "")],
    open: true,
    sendsIdTokens: true,
    agent: ["azp", "sub"],
    user: "sub",
    isService: ({ email }) => typeof email === "string" && email.endsWith(".gserviceaccount.com"),
    idTokenRoles: "hd",
  },
  github: { agent: ["sub"], issuer: "https://token.actions.githubusercontent.com", open: true },
  kubernetes: { agent: ["sub"] },
  spiffe: { agent: ["sub"], svid: true },
} satisfies Record<string, IdentityProvider>;

export type ProviderName = keyof typeof KNOWN_PROVIDERS;

export const PROVIDERS: Readonly<Record<ProviderName, IdentityProvider>> = KNOWN_PROVIDERS;

export const PROVIDER_NAMES = Object.keys(PROVIDERS) as [ProviderName, ...ProviderName[]];

const STANDARD: IdentityProvider = {
  agent: ["client_id", "azp", "cid", "appid", "sub"],
  user: "sub",
  isService: (claims, agent) => claims.appid === agent && KNOWN_PROVIDERS.entra.isService(claims),
};

/** A provider with one global issuer is recognized by that issuer, so its rules apply even if it is not named. */
export function findProvider({ provider, issuer }: { provider?: ProviderName; issuer: string }): IdentityProvider {
  if (provider) return PROVIDERS[provider];
  return Object.values(PROVIDERS).find((known) => known.issuer === issuer) ?? STANDARD;
}
