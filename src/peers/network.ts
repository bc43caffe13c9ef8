/** Converts a peer's definition to the client's network and credential options. Every request goes through egress. */
import { readFileSync } from "node:fs";
import { apiKey, bearer, type Credentials } from "../client/credentials/credentials.js";
import { clientCredentials } from "../client/credentials/oauth.js";
import type { OAuthOptions } from "../client/credentials/oauth-options.js";
import { checkTls } from "../client/platform/tls.js";
import type { NetworkOptions } from "../client/transport.js";
import type { Egress, Outbound } from "../egress/index.js";
import { loadClientAuth } from "../keys/client-key.js";
import type { FixedAuth, PeerDefinition, PeerOAuthClient, TransportOptions } from "./definition.js";

export interface PeerNetwork extends NetworkOptions {
  transport(origin: string): Outbound;
}

/** Reuse the result: with `tls`, it holds a connection pool for each origin. */
export function createNetwork(egress: Egress, { plaintext, tls: files }: TransportOptions): PeerNetwork {
  const read = (path: string | undefined) => path && readFileSync(path, "utf8");
  const tls = files && { ca: read(files.ca), cert: read(files.cert), key: read(files.key) };
  checkTls(tls);
  const origins = new Map<string, Outbound>();
  return {
    plaintext,
    tls,
    transport(origin) {
      const outbound = origins.get(origin) ?? egress.configured(origin, { plaintext, tls });
      origins.set(origin, outbound);
      return outbound;
    },
  };
}

export function oauthOptions(client: PeerOAuthClient, network: PeerNetwork): OAuthOptions {
  const { issuer, tokenUrl, clientId, audience, resource } = client;
  return {
    ...network,
    issuer: tokenUrl ? { issuer, token_endpoint: tokenUrl } : issuer,
    clientId,
    ...loadClientAuth(client),
    parameters: { ...(audience && { audience }), ...(resource && { resource }) },
  };
}

export function fixedCredentials(auth: FixedAuth | undefined, network: PeerNetwork): Credentials | undefined {
  if (auth?.bearer) return bearer(auth.bearer);
  if (auth?.apiKey) return apiKey(auth.apiKey.key, { header: auth.apiKey.header });
  const client = auth?.clientCredentials;
  const scopes = client?.scopes.length ? client.scopes : undefined;
  return client && clientCredentials({ ...oauthOptions(client, network), scopes });
}

/** The secrets in a peer's definition. They must not appear in a message to any peer, or in a stored task. */
export const listSecrets = ({ auth, cardAuth }: PeerDefinition): string[] =>
  [auth, typeof cardAuth === "object" ? cardAuth : undefined]
    .flatMap((one) => [one?.bearer, one?.apiKey?.key, one?.clientCredentials?.clientSecret])
    .filter((secret) => secret !== undefined);
