/** Trades the caller's token for one that is good for a single peer, at the issuer that made it (RFC 8693). */
import { decodeJwt, type JWTPayload } from "jose";
import type { Issuer, Tokens } from "../client/credentials/issuer.js";
import { messageOf, quote } from "../client/errors.js";
import type { OAuthClient } from "./definition.js";
import { PeerError } from "./errors.js";
import { type Grant, TOKEN_LIFE_MS, type Token } from "./mint.js";
import { type Network, oauthOptions } from "./reach.js";

/** `lapsed`: the issuer no longer takes the caller's token, and a fresh one may do. */
export type Exchanged = Token | "lapsed";

export class Exchanger {
  private issuer: Issuer | undefined;

  constructor(
    private readonly client: OAuthClient & { audience: string },
    private readonly network: Network,
    /** The claim in which this issuer names the tenant, if it has one. */
    private readonly tenantClaim: string | undefined,
  ) {}

  async exchange(subject: string, grant: Grant): Promise<Exchanged> {
    const { openIssuer, refusalOf } = await import("../client/credentials/issuer.js");
    let tokens: Tokens;
    try {
      this.issuer ??= await openIssuer(oauthOptions(this.client, this.network));
      tokens = await this.issuer.exchange(subject, grant.scopes);
    } catch (error) {
      // No cause: the library's errors can hold a whole token response.
      const refusal = refusalOf(error);
      if (refusal === "invalid_grant") return "lapsed";
      if (refusal) throw noToken(`refused the exchange: ${quote(refusal)}`);
      throw new PeerError("PEER_UNREACHABLE", `The issuer could not be asked for a token. ${messageOf(error)}`);
    }
    const claims = claimsOf(tokens.access_token);
    this.check(tokens, claims, subject, grant);
    const life = Math.min((tokens.expires_in ?? Number.POSITIVE_INFINITY) * 1000, TOKEN_LIFE_MS);
    const expiresAt = Math.min(Date.now() + life, grant.notAfter ?? Number.POSITIVE_INFINITY);
    return { value: tokens.access_token, id: claims?.jti, expiresAt };
  }

  /** An issuer that is set up wrongly must not make a hop wider. Of an opaque token, only the answer can be read. */
  private check(tokens: Tokens, claims: JWTPayload | undefined, subject: string, { scopes, principal }: Grant): void {
    if (tokens.access_token === subject) throw noToken("gave the caller's own token back");
    if (tokens.token_type !== "bearer") throw noToken("gave a token that is not a bearer token");
    const granted = [tokens.scope, claims?.scope, claims?.scp].flat().flatMap((some) => String(some ?? "").split(" "));
    const wider = granted.find((scope) => scope !== "" && !scopes.includes(scope));
    if (wider) throw noToken(`granted the scope ${quote(wider)}, which was not asked for`);
    if (!claims) return;
    const { audience, resource } = this.client;
    const audiences = [claims.aud ?? []].flat();
    if (audiences.length === 0 || audiences.some((one) => one !== audience && one !== resource))
      throw noToken(`gave a token that is not for ${audience} alone`);
    if (this.tenantClaim && String(claims[this.tenantClaim]) !== principal.caller.tenant)
      throw noToken("gave a token that does not name the caller's tenant");
    if (principal.caller.user !== undefined && claims.sub === this.client.clientId)
      throw noToken("gave a token that does not name the user");
  }
}

const noToken = (problem: string) => new PeerError("NO_TOKEN", `The issuer ${problem}`);

function claimsOf(token: string): JWTPayload | undefined {
  try {
    return decodeJwt(token);
  } catch {
    return undefined;
  }
}
