/** Exchanges the caller's token, at its issuer, for a token that is valid for one peer only. */
import type { JWTPayload } from "jose";
import type { IssuerClient, Tokens } from "../client/credentials/issuer.js";
import { IDENTITY_SCOPES, isDefaultScope } from "../client/credentials/scopes.js";
import { errorMessage, quote } from "../client/errors.js";
import type { IssuerConfig } from "../gate/identity/config.js";
import { findProvider } from "../gate/identity/providers.js";
import { decodeClaims, readName } from "../gate/identity/read-claims.js";
import { readScopes } from "../gate/identity/token-caller.js";
import { KeyError } from "../keys/errors.js";
import type { ExchangeClient } from "./definition.js";
import { PeerError } from "./errors.js";
import { type HopGrant, type HopToken, TOKEN_LIFE_MS } from "./mint.js";
import { oauthOptions, type PeerNetwork } from "./network.js";

/** `expired` means that the issuer no longer accepts the caller's token, but might accept a fresh one. */
export type ExchangeResult = HopToken | "expired";

export class TokenExchanger {
  private issuer: IssuerClient | undefined;

  constructor(
    private readonly client: ExchangeClient,
    private readonly network: PeerNetwork,
    /** Names the claims that hold the tenant and the roles in this issuer's tokens. */
    private readonly config: IssuerConfig | undefined,
  ) {}

  async exchange(subject: string, grant: HopGrant): Promise<ExchangeResult> {
    const isOnBehalfOf = this.client.grant === "on_behalf_of";
    if (isOnBehalfOf && grant.principal.caller.user === undefined)
      throw noToken("grants on-behalf-of tokens only for users, and this task has none. Use clientCredentials or mint");
    const { openIssuer, oauthErrorCode } = await import("../client/credentials/issuer.js");
    let tokens: Tokens;
    try {
      this.issuer ??= await openIssuer(oauthOptions(this.client, this.network));
      const qualified = (grant.scopes.length > 0 ? grant.scopes : [".default"]).map((scope) => this.prefix + scope);
      tokens = await (isOnBehalfOf
        ? this.issuer.onBehalfOf(subject, qualified)
        : this.issuer.exchange(subject, grant.scopes));
    } catch (error) {
      // Omit the cause: the library's errors can contain a whole token response.
      const refusal = oauthErrorCode(error);
      if (error instanceof KeyError) throw new PeerError("NO_TOKEN", error.message);
      if (!refusal)
        throw new PeerError("PEER_UNREACHABLE", `The token request to the issuer failed. ${errorMessage(error)}`);
      const description = String(Object(error).error_description ?? "").replaceAll(subject, "[credential]");
      if (needsFreshToken(refusal, description)) return "expired";
      throw noToken(`refused the exchange: ${quote(refusal)} ${description && quote(description)}`.trim());
    }
    const claims = decodeClaims(tokens.access_token);
    this.check(tokens, claims, subject, grant);
    const scopes = this.grantedScopes([tokens.scope, claims?.scope, claims?.scp]);
    checkAddedScopes({ scopes, roles: claims ? this.roles(claims) : [] }, subject, grant);
    const life = Math.min((tokens.expires_in ?? Number.POSITIVE_INFINITY) * 1000, TOKEN_LIFE_MS);
    const expiresAt = Math.min(Date.now() + life, grant.notAfter ?? Number.POSITIVE_INFINITY);
    return { value: tokens.access_token, id: claims?.jti, expiresAt, scopes: scopes.length > 0 ? scopes : undefined };
  }

  /** The prefix that Entra adds to an API's scopes. */
  private get prefix(): string {
    return `${(this.client.resource ?? this.client.audience).replace(/\/$/, "")}/`;
  }

  /** Merges lists of scopes, and strips Entra's prefix so that the names match the peer's. */
  private grantedScopes(lists: unknown[]): string[] {
    const { prefix } = this;
    const names = splitScopes(lists).map((scope) => (scope.startsWith(prefix) ? scope.slice(prefix.length) : scope));
    return [...new Set(names)].filter((scope) => !isDefaultScope(scope));
  }

  /** The roles that the peer would treat as scopes, assuming that it configures this issuer as this server does. */
  private roles(claims: JWTPayload): string[] {
    const config = this.config && { ...this.config, audience: [this.client.audience] };
    return config ? readScopes(claims, config, findProvider(config), []) : [];
  }

  /** Rejects a token that grants more than the hop should have, in case the issuer is misconfigured. */
  private check(tokens: Tokens, claims: JWTPayload | undefined, subject: string, { principal }: HopGrant): void {
    if (tokens.access_token === subject) throw noToken("returned the caller's own token");
    if (tokens.token_type !== "bearer") throw noToken("returned a token that is not a bearer token");
    if (!claims) return;
    const { audience, resource } = this.client;
    const audiences = [claims.aud ?? []].flat();
    const isPeer = (aud: string) => [audience, resource].some((name) => name === aud || name === `api://${aud}`);
    if (audiences.length === 0 || !audiences.every(isPeer))
      throw noToken(`returned a token that is not for ${audience} alone`);
    const tenantClaim = this.config?.tenantClaim;
    if (tenantClaim && readName(claims, tenantClaim) !== principal.caller.tenant)
      throw noToken("returned a token that does not name the caller's tenant");
    if (principal.caller.user !== undefined && claims.sub === this.client.clientId)
      throw noToken("returned a token that does not name the user");
  }
}

/** Rejects scopes and roles that the issuer added, as Keycloak and Entra do, if they would widen the hop's access. */
function checkAddedScopes(granted: Record<"scopes" | "roles", string[]>, subject: string, grant: HopGrant): void {
  const { scopes: asked, withheld = [], principal } = grant;
  const unwanted = granted.scopes.find((scope) => withheld.includes(scope) && !asked.includes(scope));
  if (unwanted) throw noToken(`added the scope ${quote(unwanted)}, which the handler left out`);
  const { scope, scp } = decodeClaims(subject) ?? {};
  const allowed = [...asked, ...principal.caller.scopes, ...splitScopes([scope, scp]), ...IDENTITY_SCOPES];
  const gained = [...granted.scopes, ...granted.roles].find((name) => !allowed.includes(name));
  if (gained) throw noToken(`added the scope or role ${quote(gained)}, which the caller does not hold`);
}

/** Whether the issuer rejected the caller's token, as opposed to the configuration of the exchange. */
function needsFreshToken(code: string, description: string): boolean {
  // Entra sends `interaction_required` for MFA. It also sends `invalid_grant` for missing consent (AADSTS65001).
  if (code === "invalid_grant" || code === "interaction_required") return !description.startsWith("AADSTS65001");
  // RFC 8693 uses one code for both a bad subject token and a bad request, so only the description differs.
  return code === "invalid_request" && /^$|^invalid token|subject.token|expired|revoked/i.test(description);
}

const splitScopes = (lists: unknown[]) => lists.flat().flatMap((list) => String(list ?? "").match(/\S+/g) ?? []);

const noToken = (problem: string) => new PeerError("NO_TOKEN", `The issuer ${problem}`);
