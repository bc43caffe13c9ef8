import type { IssuerConfig } from "../gate/identity/config.js";
import { HOSTED_ISSUER } from "../gate/identity/hosted-caller.js";
import type { Storage } from "../store/store.js";
import { PeerError } from "./errors.js";
import { type ExchangeResult, TokenExchanger } from "./exchange.js";
import type { PeerLink } from "./link.js";
import { type HopGrant, type Minter, mint } from "./mint.js";
import type { ConnectedPeer } from "./registry.js";

export interface TokenRequest extends HopGrant {
  task: string;
  /** The caller's own token, for an exchange. It is sent only to its issuer. */
  subject?: string | undefined;
}

/** Mints or exchanges the token for each hop. The audit record is committed before the token is returned. */
export class HopTokens {
  private readonly exchangers = new WeakMap<PeerLink, TokenExchanger>();

  constructor(
    private readonly options: Pick<Storage, "commits"> & { minter(): Minter; issuers: readonly IssuerConfig[] },
  ) {}

  /** Returns undefined for a peer that has a fixed credential, or none. */
  async issue(connected: ConnectedPeer, request: TokenRequest): Promise<ExchangeResult | undefined> {
    const { name, definition, source } = connected.peer;
    const minter = this.options.minter();
    const { mint: minted, exchange } = definition.auth ?? {};
    const token = minted
      ? await mint(source === "server" ? { ...minter, issuer: HOSTED_ISSUER } : minter, minted.audience, request)
      : await this.exchange(connected, request);
    if (token === undefined || token === "expired") return token;
    const detail = {
      peer: name,
      audience: (minted ?? exchange)?.audience,
      scopes: (token.scopes ?? request.scopes).join(" "),
      hops: request.chain.hops,
      token: token.id,
      expiresAt: new Date(token.expiresAt).toISOString(),
    };
    const action = minted ? "token.mint" : "token.exchange";
    await this.options.commits.commit([], [{ action, by: request.principal, task: request.task, detail }]);
    return token;
  }

  private async exchange({ peer, link }: ConnectedPeer, request: TokenRequest): Promise<ExchangeResult | undefined> {
    const client = peer.definition.auth?.exchange;
    if (!client) return undefined;
    if (request.principal.issuer !== client.issuer) {
      const problem = `needs a token exchange at ${client.issuer}, which did not issue the caller's credential`;
      throw new PeerError("NO_TOKEN", `The peer ${peer.name} ${problem}`);
    }
    if (request.subject === undefined) return "expired";
    const config = this.options.issuers.find(({ issuer }) => issuer === client.issuer);
    const exchanger = this.exchangers.get(link) ?? new TokenExchanger(client, link.network, config);
    this.exchangers.set(link, exchanger);
    return exchanger.exchange(request.subject, request);
  }
}
