/** Maps an ID token to a console user, by the provider's entry in `auth.issuers`, so the API sees the same user. */

import type { OidcConfig } from "../../config/console.js";
import type { IssuerConfig } from "../../gate/identity/config.js";
import { type Claims, findProvider } from "../../gate/identity/providers.js";
import { matchGrants, readAliases, readClaim, readName } from "../../gate/identity/read-claims.js";
import { readTenant } from "../../gate/identity/token-caller.js";
import type { Session } from "../../gate/session.js";
import { permissionDenied } from "../../protocol/errors.js";

export interface ConsoleUser extends Pick<Session, "aliases" | "pairwise"> {
  issuer: string;
  tenant: string;
  user: string;
  scopes: readonly string[];
  /** The display name from the ID token. */
  name?: string | undefined;
}

/** `console.oidc`, with defaults from the matching entry of `auth.issuers`. */
export type SignInRules = ReturnType<typeof signInRules>;

export function signInRules(oidc: OidcConfig, issuers: readonly IssuerConfig[] = []) {
  const entry = findIssuerEntry(oidc.issuer, issuers);
  const provider = findProvider(entry ?? { issuer: oidc.issuer });
  const { idTokenUser = provider.user ?? "sub", idTokenRoles = "groups" } = provider;
  const apiUserClaim = entry?.userClaim === provider.user ? undefined : entry?.userClaim;
  const { tenant, tenantClaim } = !entry || oidc.tenant || oidc.tenantClaim ? oidc : entry;
  const isConfigured = (entry?.provider ?? entry?.userClaim) !== undefined;
  return {
    issuer: entry?.issuer,
    userClaim: oidc.userClaim ?? apiUserClaim ?? idTokenUser,
    /** True when no setting names the claim that holds the user's id. */
    isGuessed: !isConfigured && oidc.userClaim === undefined,
    tenancy: { tenant, tenantClaim, tenants: entry?.tenants },
    rolesClaims: oidc.rolesClaim === undefined ? ["groups", idTokenRoles] : [oidc.rolesClaim],
    roles: oidc.roles,
    grants: entry?.grants ?? [],
    admitsOnlyListed: provider.open ?? entry?.requireGrant ?? false,
  };
}

function findIssuerEntry(signIn: string, issuers: readonly IssuerConfig[]): IssuerConfig | undefined {
  const related = issuers.filter((entry) => {
    const { otherIssuers, sharesUsers } = findProvider(entry);
    return otherIssuers?.(entry.issuer).includes(signIn) || sharesUsers?.(entry.issuer, signIn);
  });
  return issuers.find(({ issuer }) => issuer === signIn) ?? (related.length === 1 ? related[0] : undefined);
}

/** Returns the user and their scopes. Throws PERMISSION_DENIED if they have none. */
export function readIdToken(claims: Claims & { iss: string }, rules: SignInRules, isPairwise: boolean): ConsoleUser {
  const person = readIdentity(claims, rules, isPairwise);
  return { ...person, scopes: resolveScopes(person.user, claims, rules) };
}

/** Returns the user without scopes. `isPairwise` means that the provider gives each client a different `sub`. */
export function readIdentity(claims: Claims & { iss: string }, rules: SignInRules, isPairwise: boolean): ConsoleUser {
  const { userClaim, rolesClaims, tenancy } = rules;
  function required(path: string, setting: string): string {
    const value = readName(claims, path);
    if (value !== undefined) return value;
    throw permissionDenied(
      `The ID token has no ${path} claim. Have the provider add it, or set console.oidc.${setting}`,
    );
  }
  const user = required(userClaim, "userClaim");
  if (tenancy.tenantClaim) required(tenancy.tenantClaim, "tenant");
  if ([userClaim, ...rolesClaims].includes("email") && claims.email_verified !== true) {
    throw permissionDenied("The email address is not verified");
  }
  const name = claims.name ?? claims.email;
  return {
    issuer: rules.issuer ?? claims.iss,
    scopes: [],
    tenant: readTenant(claims, tenancy),
    user,
    // Keep every alias, since an API key or an older task may know this user by their email address.
    aliases: readAliases(claims, user, false),
    pairwise: (isPairwise && rules.isGuessed) || undefined,
    name: typeof name === "string" ? name.slice(0, 100) : undefined,
  };
}

function resolveScopes(user: string, claims: Claims, { roles, rolesClaims, grants, admitsOnlyListed }: SignInRules) {
  const userRoles = rolesClaims.flatMap((path) => readClaim(claims, path));
  const listed = [
    ...Object.entries(roles).flatMap(([role, scopes]) => (role !== "*" && userRoles.includes(role) ? [scopes] : [])),
    ...matchGrants(grants, claims, user).map(({ scopes }) => scopes),
  ];
  // With a provider where anyone can register, the "*" role applies only to users who match a role or a grant.
  const scopes = listed.length === 0 && admitsOnlyListed ? [] : [...listed.flat(), ...(roles["*"] ?? [])];
  if (scopes.length === 0)
    throw permissionDenied("You have none of the roles in console.oidc.roles, and no scopes in grants");
  return [...new Set(scopes)];
}
