/** Reads the claims that the configuration names, from access tokens and ID tokens alike. */

import { decodeJwt, type JWTPayload } from "jose";
import { isObject } from "../../protocol/values.js";
import { hashName } from "../people.js";
import type { SubjectGrant } from "./config.js";
import type { Claims } from "./providers.js";

/** Returns a token's claims without verifying them, or undefined if it is not a JWT. */
export function decodeClaims(token: string): JWTPayload | undefined {
  try {
    return decodeJwt(token);
  } catch {
    return undefined;
  }
}

/** Reads a claim by its name or by a dotted path. A name may itself hold dots, as in `kubernetes.io.namespace`. */
export function readClaim(claims: unknown, path: string): unknown {
  if (!isObject(claims)) return undefined;
  if (Object.hasOwn(claims, path)) return claims[path];
  return Object.keys(claims)
    .filter((name) => path.startsWith(`${name}.`))
    .map((name) => readClaim(claims[name], path.slice(name.length + 1)))
    .find((value) => value !== undefined);
}

/** Reads a claim whose value is a string or an integer, as a string. */
export function readName(claims: Claims, path: string): string | undefined {
  const value = readClaim(claims, path);
  return typeof value === "string" || Number.isSafeInteger(value) ? String(value) : undefined;
}

const NAMING_CLAIMS = ["sub", "oid", "uid", "email", "upn", "preferred_username"];

/**
 * Returns hashes of the subject's names other than `name`, to recognize one person who has two ids. Set `onlySub` for
 * an access token with a configured user claim: tasks from before that setting identify their user by `sub`.
 */
export function readAliases(claims: Claims, name: string, onlySub: boolean): string[] | undefined {
  const names = (onlySub ? ["sub"] : NAMING_CLAIMS)
    .map((claim) => claims[claim])
    .filter((value) => typeof value === "string")
    .flatMap((value) => (value.includes("@") ? [value, value.toLowerCase()] : [value]))
    .filter((value) => value !== name && value !== "");
  return names.length > 0 ? [...new Set(names)].map(hashName) : undefined;
}

/** Returns the grants that match the token's subject by `name`, by `sub` or by a verified email address. */
export function matchGrants(grants: readonly SubjectGrant[], claims: Claims, name: string): SubjectGrant[] {
  const names = [name, claims.sub, claims.email_verified === true && claims.email];
  const lists = ({ subject }: SubjectGrant, name: unknown) =>
    typeof name === "string" && (subject.endsWith("*") ? name.startsWith(subject.slice(0, -1)) : name === subject);
  return grants.filter((grant) => names.some((name) => lists(grant, name)));
}
