/** Mints the access token for one hop of a delegation (RFC 9068, with the `act` claim of RFC 8693). */
import { randomUUID } from "node:crypto";
import { SignJWT } from "jose";
import type { SigningKey } from "../keys/signing-key.js";
import type { Principal } from "../store/audit-record.js";
import type { HopChain } from "./chain.js";

export const TOKEN_LIFE_MS = 5 * 60_000;

export interface HopGrant {
  /** The caller on whose behalf the peer is called. */
  principal: Principal;
  scopes: readonly string[];
  /** Scopes of the skill that the handler chose not to pass on. An issuer may not add them. */
  withheld?: readonly string[] | undefined;
  /** The chain as the peer will see it, including this hop. */
  chain: HopChain;
  /** When the caller's credential expires, in milliseconds since the epoch. The token expires no later. */
  notAfter?: number | undefined;
}

export interface HopToken {
  value: string;
  /** The `jti`, by which the next hop can revoke it. */
  id: string | undefined;
  expiresAt: number;
  /** The granted scopes, if an external issuer chose them. */
  scopes?: readonly string[] | undefined;
}

export interface Minter {
  issuer: string;
  /** This agent's name, which becomes the token's actor. */
  agent: string;
  key: SigningKey;
}

interface Actor {
  sub: string;
  act?: Actor | undefined;
}

export async function mint({ issuer, agent, key }: Minter, audience: string, grant: HopGrant): Promise<HopToken> {
  const { principal, scopes, chain, notAfter = Number.POSITIVE_INFINITY } = grant;
  const { tenant } = principal.caller;
  const now = Date.now();
  const exp = Math.floor(Math.min(now + TOKEN_LIFE_MS, notAfter) / 1000);
  const id = randomUUID();
  const actors = [agent, principal.caller.agent, ...principal.caller.chain];
  const value = await new SignJWT({
    iss: issuer,
    aud: audience,
    sub: qualifiedUser(principal, issuer) ?? agent,
    client_id: agent,
    act: actors.reduceRight<Actor | undefined>((act, sub) => ({ sub, act }), undefined),
    scope: scopes.join(" "),
    tenant,
    legate: { tenant, ...chain },
    jti: id,
    iat: Math.floor(now / 1000),
    exp,
  })
    .setProtectedHeader({ alg: key.algorithm, kid: key.kid, typ: "at+jwt" })
    .sign(key.privateKey);
  return { value, id, expiresAt: exp * 1000 };
}

/** Prefixes the user with their issuer, since two issuers may each have an `alice`. Only the first hop does so. */
function qualifiedUser({ issuer, caller: { user }, delegation }: Principal, own: string): string | undefined {
  if (user === undefined || delegation?.via?.length) return user;
  // Built-in issuers, such as API keys, have the same name on every server, so add this server's name too.
  return issuer.startsWith("legate:") ? `${own}#${issuer}#${user}` : `${issuer}#${user}`;
}
