import { hash } from "node:crypto";
import type { JWTPayload } from "jose";
import { z } from "zod";
import type { Session } from "../session.js";
import type { IssuerConfig } from "./config.js";
import { TokenRejected, unauthenticated } from "./errors.js";
import { findProvider } from "./providers.js";
import { readAliases } from "./read-claims.js";
import { createSession, MAX_CHAIN } from "./sessions.js";
import { readCaller } from "./token-caller.js";

const scopeList = z.union([z.string().transform((text) => text.split(" ").filter(Boolean)), z.array(z.string())]);

const accessClaims = z.object({
  sub: z.string().nullish(),
  client_id: z.string().nullish(),
  azp: z.string().nullish(),
  scope: scopeList.nullish(),
  scp: scopeList.nullish(),
  jti: z.string().max(512).optional(),
  exp: z.number().optional(),
  iat: z.number().optional(),
  /** Present in a token that another Legate server minted. */
  legate: z
    .object({
      tenant: z.string().optional(),
      hops: z.int().min(0).optional(),
      via: z.array(z.string().max(64)).max(MAX_CHAIN).optional(),
    })
    .optional(),
  // Reject an unsupported kind of binding, or the token would pass as a bearer token.
  cnf: z
    .looseObject({ jkt: z.string().min(1).optional(), "x5t#S256": z.string().min(1).optional() })
    .refine((cnf) => cnf.jkt || cnf["x5t#S256"] || Object.keys(cnf).length === 0)
    .optional(),
});

const actor = z.object({ sub: z.string(), act: z.unknown().optional() });

/** Converts the claims of a verified access token to a session. Sessions are cached, so this runs once per token. */
export function tokenSession(token: string, claims: JWTPayload, config: IssuerConfig): Session {
  if (isIdToken(claims) && !findProvider(config).sendsIdTokens) {
    throw unauthenticated("This is an ID token. Send an access token");
  }
  const parsed = accessClaims.safeParse(claims);
  if (!parsed.success)
    throw unauthenticated(`The token's ${String(parsed.error.issues[0]?.path[0])} claim is not usable`);
  const { scope, scp, jti, exp, iat, cnf, legate } = parsed.data;

  const actors = readActors(claims.act);
  const caller = readCaller(claims, { actors, scopes: scope ?? scp ?? [], mintedTenant: legate?.tenant }, config);
  const boundTo = cnf?.jkt || cnf?.["x5t#S256"] ? { key: cnf.jkt, certificate: cnf["x5t#S256"] } : undefined;
  if (config.requireBinding && !boundTo) {
    throw new TokenRejected("The token must be bound to a key or a certificate", "The issuer has requireBinding set");
  }

  const hasUserClaim = (config.provider ?? config.userClaim) !== undefined;
  return createSession({
    issuer: config.issuer,
    caller,
    aliases: readAliases(claims, caller.user ?? caller.agent, hasUserClaim),
    // Entra's `sub` differs for each API, and its `oid` does not.
    ...(!hasUserClaim && typeof claims.oid === "string" && claims.oid !== caller.user && { idPerApi: true }),
    delegated: actors.length > 0,
    delegation: legate && { hops: legate.hops, via: legate.via },
    expiresAt: milliseconds(exp),
    issuedAt: milliseconds(iat),
    credentialId: tokenId(token, jti),
    boundTo,
    credential: { kind: "token", value: token },
  });
}

const milliseconds = (seconds?: number) => (seconds === undefined ? undefined : Math.floor(seconds * 1000));

/** Many issuers give ID tokens and access tokens the same `typ`, so only the claims tell them apart. */
function isIdToken(claims: JWTPayload): boolean {
  const has = (...names: string[]) => names.some((name) => claims[name] !== undefined);
  if (has("at_hash", "c_hash", "s_hash", "events") || claims.token_use === "id" || claims.typ === "ID") return true;
  // Keycloak states the kind in `typ`. Before version 25 it put the nonce in access tokens too.
  if (claims.typ === "Bearer" || claims.typ === "DPoP") return false;
  if (has("nonce")) return true;
  if (has("scope", "scp", "client_id", "cid", "appid", "azpacr")) return false;
  return has("auth_time", "sid") || (has("azp") && [claims.aud].flat().includes(claims.azp as string));
}

/** Returns the subjects of the nested `act` claims (RFC 8693), the current actor first. */
function readActors(claim: unknown): string[] {
  const subjects: string[] = [];
  for (let act = claim; act !== undefined; ) {
    const { data } = actor.safeParse(act);
    if (!data) throw unauthenticated("Each act claim in the token must be an object with a sub");
    if (subjects.length > MAX_CHAIN) throw unauthenticated(`The token's chain is longer than ${MAX_CHAIN} agents`);
    subjects.push(data.sub);
    act = data.act;
  }
  return subjects;
}

/** Identifies a token for revocation. The hash leaves out a JWT's signature, which can be altered without the key. */
export const tokenId = (token: string, jti: string | null | undefined): string =>
  jti ?? hash("sha256", token.replace(/^([^.]+\.[^.]+)\.[^.]+$/, "$1"), "base64url");
