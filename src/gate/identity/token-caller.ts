/** Extracts the caller from a verified token's claims, by the issuer's settings and the provider's conventions. */
import type { Caller } from "../../agent/caller.js";
import { SPIFFE_ID } from "./certificates.js";
import type { IssuerConfig } from "./config.js";
import { TokenRejected } from "./errors.js";
import { type Claims, findProvider, type IdentityProvider } from "./providers.js";
import { matchGrants, readClaim, readName } from "./read-claims.js";
import { DEFAULT_TENANT, SCOPE } from "./sessions.js";

/** The claims that mean the same at every provider, already validated. */
export interface StandardClaims {
  /** The subjects of `act`, the current actor first. */
  actors: string[];
  /** From `scope` or `scp`. */
  scopes: string[];
  /** The tenant in a token that another Legate minted. */
  mintedTenant: string | undefined;
}

export function readCaller(claims: Claims, standard: StandardClaims, config: IssuerConfig): Caller {
  const provider = findProvider(config);
  const [acting, ...chain] = standard.actors;
  if (provider.svid) checkSpiffeId(claims, config);
  const agent = acting ?? readAgent(claims, config, provider);
  const user = readUser(claims, config, provider, agent);

  const grants = matchGrants(config.grants, claims, user ?? agent);
  if (grants.length === 0 && (provider.open || config.requireGrant)) {
    throw new TokenRejected("The token's subject has no access here", "List its subject in the issuer's grants");
  }
  // An agent that acts for a subject gets only the token's scopes, not the subject's grants.
  const granted = acting === undefined ? grants.flatMap(({ scopes }) => scopes) : [];
  const scopes = [...readScopes(claims, config, provider, standard.scopes), ...granted];
  return { tenant: readTenant(claims, config, standard.mintedTenant), agent, user, scopes, chain };
}

function checkSpiffeId({ sub }: Claims, { issuer }: IssuerConfig): void {
  const trustDomain = issuer.startsWith("spiffe://") ? `${issuer}/` : "";
  if (typeof sub === "string" && SPIFFE_ID.test(sub) && sub.startsWith(trustDomain)) return;
  const advice = "Add an entry to auth.issuers for its trust domain, with that domain's bundle";
  throw new TokenRejected("The token's sub is not a SPIFFE id in its issuer's trust domain", advice);
}

function readAgent(claims: Claims, { agentClaim }: IssuerConfig, provider: IdentityProvider): string {
  const paths = agentClaim === undefined ? provider.agent : [agentClaim];
  const path = paths.find((path) => readClaim(claims, path) != null);
  const agent = path && readName(claims, path);
  if (agent) return agent;
  const advice = "Set the issuer's agentClaim to the claim that names the calling application";
  throw new TokenRejected(`The token names no caller: it needs ${path ?? paths.join(" or ")}`, advice);
}

/** Rejects a user's token that lacks the user claim. Treated as a service, all such users would share their tasks. */
function readUser(claims: Claims, config: IssuerConfig, provider: IdentityProvider, agent: string): string | undefined {
  const path = config.userClaim ?? provider.user;
  if (path === undefined || provider.isService?.(claims, agent)) return undefined;
  const user = readName(claims, path);
  if ((user ?? claims.sub ?? agent) === agent) return undefined;
  if (path === "email" && claims.email_verified === false) {
    throw new TokenRejected("The token's email address is not verified", "Verify it, or choose another userClaim");
  }
  if (user !== undefined) return user;
  const advice = "Set the issuer's userClaim to the claim with the user's id. For a service's token, set provider";
  throw new TokenRejected(`The token must name its user in the ${path} claim`, advice);
}

export function readScopes(
  claims: Claims,
  config: IssuerConfig,
  provider: IdentityProvider,
  standard: string[],
): string[] {
  const { scopesClaim, audience } = config;
  const listed = (scopesClaim ?? provider.roles?.(audience) ?? [])
    .map((path) => readClaim(claims, path))
    .flatMap((value) => (typeof value === "string" ? value.split(" ") : value))
    // Skip roles that are not valid scope names, such as one with a space. No skill can require them.
    .filter((value): value is string => typeof value === "string" && SCOPE.test(value));
  const scopes = scopesClaim ? listed : [...standard, ...listed];
  if (!provider.prefixesScopes) return scopes;
  const withoutPrefix = (scope: string) => {
    const api = audience.find((api) => scope.startsWith(`${api}/`));
    return api ? scope.slice(api.length + 1) : scope;
  };
  return scopes.map(withoutPrefix);
}

export type TenantSettings = Pick<IssuerConfig, "tenant" | "tenantClaim" | "tenants">;

/** `minted` is the tenant in a token from another Legate server. It takes precedence over `tenantClaim`. */
export function readTenant(claims: Claims, { tenantClaim, tenant, tenants }: TenantSettings, minted?: string): string {
  if (tenantClaim === undefined && minted === undefined) return tenant ?? DEFAULT_TENANT;
  const name = minted ?? readName(claims, tenantClaim as string);
  if (name === undefined) {
    const advice = "Correct the issuer's tenantClaim, or set tenant to give all of its callers one tenant";
    throw new TokenRejected(`The token must name its tenant in the ${tenantClaim} claim`, advice);
  }
  const allowed = tenant === undefined ? tenants : [tenant];
  if (!allowed || allowed.includes(name)) return name;
  const advice = `The issuer's ${tenant === undefined ? "tenants" : "tenant"} setting allows only ${allowed.join(", ")}`;
  throw new TokenRejected("The token's issuer may not assert that tenant", advice);
}
