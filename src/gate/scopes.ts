import type { Caller } from "../agent/caller.js";
import { A2AError } from "../protocol/errors.js";

export const hasScopes = (caller: Caller, scopes: readonly string[]): boolean =>
  scopes.every((scope) => caller.scopes.includes(scope));

/** Throws a 403 that names the missing scopes, unless the caller has them all. */
export function requireScopes(caller: Caller, scopes: readonly string[]): void {
  if (hasScopes(caller, scopes)) return;
  const missing = scopes.filter((scope) => !caller.scopes.includes(scope)).join(" ");
  throw new A2AError("PERMISSION_DENIED", `The credential lacks a scope that this needs: ${missing}`, {
    metadata: { scope: missing },
    headers: { "www-authenticate": `Bearer error="insufficient_scope", scope="${scopes.join(" ")}"` },
  });
}
