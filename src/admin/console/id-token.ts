/** Who an ID token signs in. The entry of `auth.issuers` for the same provider decides, so the API sees the same person. */

import type { OidcConfig } from "../../config/console.js";
import type { IssuerConfig } from "../../gate/identity/config.js";
import { type Claims, findProvider } from "../../gate/identity/providers.js";
import { matchGrants, readAliases, readClaim, readName } from "../../gate/identity/read-claims.js";
import { readTenant } from "../../gate/identity/token-caller.js";
import type { Session } from "../../gate/session.js";
import { A2AError } from "../../protocol/errors.js";

export interface Person extends Pick<Session, "aliases" | "pairwise"> {
  issuer: string;
  tenant: string;
  user: string;
  scopes: readonly string[];
  /** What the provider calls them. */
  name?: string | undefined;
}

/** The console's settings, with what they leave out taken from the issuer's entry. */
export type SignInRules = ReturnType<typeof signInRules>;

export function signInRules(oidc: OidcConfig, issuers: readonly IssuerConfig[] = []) {
  const entry = findEntry(oidc.issuer, issuers);
  const provider = findProvider(entry ?? { issuer: oidc.issuer });
  const { idTokenUser = provider.user ?? "sub", idTokenRoles = "groups" } = provider;
  const apiUserClaim = entry?.userClaim === provider.user ? undefined : entry?.userClaim;
  const { tenant, tenantClaim } = !entry || oidc.tenant || oidc.tenantClaim ? oidc : entry;
  const isStated = (entry?.provider ?? entry?.userClaim) !== undefined;
  return {
    issuer: entry?.issuer,
    userClaim: oidc.userClaim ?? apiUserClaim ?? idTokenUser,
    /** Whether no setting says which claim is the user's id. */
    isGuessed: !isStated && oidc.userClaim === undefined,
    tenancy: { tenant, tenantClaim, tenants: entry?.tenants },
    rolesClaims: oidc.rolesClaim === undefined ? ["groups", idTokenRoles] : [oidc.rolesClaim],
    roles: oidc.roles,
    grants: entry?.grants ?? [],
    admitsOnlyListed: provider.open ?? entry?.requireGrant ?? false,
  };
}

function findEntry(signIn: string, issuers: readonly IssuerConfig[]): IssuerConfig | undefined {
  const related = issuers.filter((entry) => {
    const { otherIssuers, sharesUsers } = findProvider(entry);
    return otherIssuers?.(entry.issuer).includes(signIn) || sharesUsers?.(entry.issuer, signIn);
  });
  return issuers.find(({ issuer }) => issuer === signIn) ?? (related.length === 1 ? related[0] : undefined);
}

/** Who has signed in to the console, and with which scopes. */
export function readIdToken(claims: Claims & { iss: string }, rules: SignInRules, isPairwise: boolean): Person {
  const person = readIdentity(claims, rules, isPairwise);
  return { ...person, scopes: scopesFor(person.user, claims, rules) };
}

/** Who has signed in, with no scopes. `isPairwise` says that the provider gives each client its own `sub` for a user. */
export function readIdentity(claims: Claims & { iss: string }, rules: SignInRules, isPairwise: boolean): Person {
  const { userClaim, rolesClaims, tenancy } = rules;
  function required(path: string, setting: string): string {
    const value = readName(claims, path);
    if (value !== undefined) return value;
    throw refusal(`The ID token has no ${path} claim. Have the provider add it, or set console.oidc.${setting}`);
  }
  const user = required(userClaim, "userClaim");
  if (tenancy.tenantClaim) required(tenancy.tenantClaim, "tenant");
  if ([userClaim, ...rolesClaims].includes("email") && claims.email_verified !== true) {
    throw refusal("The email address is not verified");
  }
  const name = claims.name ?? claims.email;
  return {
    issuer: rules.issuer ?? claims.iss,
    scopes: [],
    tenant: readTenant(claims, tenancy),
    user,
    // Every name, whatever the settings: an API key or an older task may name this person by their email address.
    aliases: readAliases(claims, user, false),
    pairwise: (isPairwise && rules.isGuessed) || undefined,
    name: typeof name === "string" ? name.slice(0, 100) : undefined,
  };
}

function scopesFor(user: string, claims: Claims, { roles, rolesClaims, grants, admitsOnlyListed }: SignInRules) {
  const held = rolesClaims.flatMap((path) => readClaim(claims, path));
  const listed = [
    ...Object.entries(roles).flatMap(([role, scopes]) => (role !== "*" && held.includes(role) ? [scopes] : [])),
    ...matchGrants(grants, claims, user).map(({ scopes }) => scopes),
  ];
  // Where anyone can have an account, "*" stands only for those who are listed.
  const scopes = listed.length === 0 && admitsOnlyListed ? [] : [...listed.flat(), ...(roles["*"] ?? [])];
  if (scopes.length === 0) throw refusal("You have none of the roles in console.oidc.roles, and no scopes in grants");
  return [...new Set(scopes)];
}

export const refusal = (message: string): A2AError => new A2AError("PERMISSION_DENIED", message);
