import { createLocalJWKSet, errors, type JWK, type JWTPayload, type JWTVerifyGetKey } from "jose";
import { z } from "zod";
import type { Egress, Outbound } from "../../egress/index.js";
import { cacheDocument } from "./cached-document.js";
import type { IssuerConfig } from "./config.js";
import { unavailable } from "./errors.js";
import { getJson, openKeySet, remoteKeySet } from "./key-sets.js";
import { findProvider } from "./providers.js";
import { limitConcurrency } from "./throttle.js";

/** A client of one token issuer: fetches its signing keys and calls its introspection endpoint. */
export interface IssuerClient {
  config: IssuerConfig;
  getKey: JWTVerifyGetKey;
  /** Returns the claims of an opaque token (RFC 7662), or `undefined` if the token is not active. */
  introspect?(token: string): Promise<JWTPayload | undefined>;
}

interface IssuerContext {
  egress: Egress;
  onError?(error: Error): void;
}

const metadata = z.object({
  issuer: z.string(),
  jwks_uri: z.string().optional(),
  introspection_endpoint: z.string().optional(),
});

interface IssuerEndpoint {
  url: string;
  outbound: Outbound;
}

/** Makes no request, so the server can start while an issuer is down. */
export async function openIssuer(config: IssuerConfig, context: IssuerContext): Promise<IssuerClient> {
  const { issuer, jwks, plaintext, introspection } = config;
  // A SPIFFE bundle marks its token-signing keys with `use: "jwt-svid"`. Its other keys belong to CAs.
  const { svid } = findProvider(config);
  const asSigningKey = (key: JWK) => (svid && key.use === "jwt-svid" ? { ...key, use: "sig" } : key);
  const prepare = (keys: JWK[]) => createLocalJWKSet({ keys: keys.map(asSigningKey) });
  const options = { ...context, name: `The keys of ${issuer}`, prepare };
  const keys = jwks
    ? await openKeySet(jwks, { ...options, plaintext })
    : remoteKeySet(download(discoverEndpoint("jwks_uri", config, context)), options);
  return {
    config,
    async getKey(header) {
      try {
        return await (await keys.current())(header);
      } catch (error) {
        if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
        return (await keys.reloadNow())(header);
      }
    },
    introspect: introspection && createIntrospector(introspection, config, context),
  };
}

const download = (endpoint: () => Promise<IssuerEndpoint>) => async () => {
  const { outbound, url } = await endpoint();
  return getJson(outbound, url);
};

/** Finds an endpoint by OpenID Connect discovery, falling back to RFC 8414. */
function discoverEndpoint(
  field: "jwks_uri" | "introspection_endpoint",
  config: IssuerConfig,
  { egress, onError }: IssuerContext,
) {
  const { issuer, plaintext } = config;
  const issuerOrigin = egress.configured(issuer, { plaintext });
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");

  async function load(): Promise<IssuerEndpoint> {
    const document = await getJson(issuerOrigin, `${origin}${path}/.well-known/openid-configuration`).catch(() =>
      getJson(issuerOrigin, `${origin}/.well-known/oauth-authorization-server${path}`),
    );
    const { issuer: claimed, [field]: url } = metadata.parse(document);
    if (claimed !== issuer) throw new Error(`it names the issuer ${JSON.stringify(claimed)}, which must match exactly`);
    if (!url) throw new Error(`it has no ${field}`);
    // Only the issuer's own origin is configured as trusted. Any other origin goes through the egress checks.
    return { url, outbound: new URL(url).origin === origin ? issuerOrigin : egress };
  }

  return cacheDocument({ name: `The metadata of ${issuer}`, load, maxAge: 3_600_000, onError }).current;
}

function createIntrospector(
  client: NonNullable<IssuerConfig["introspection"]>,
  config: IssuerConfig,
  context: IssuerContext,
) {
  const { url, clientId, clientSecret } = client;
  const configured = url && { url, outbound: context.egress.configured(url, { plaintext: config.plaintext }) };
  const endpoint = configured ? async () => configured : discoverEndpoint("introspection_endpoint", config, context);
  const headers = {
    authorization: `Basic ${btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`)}`,
    "content-type": "application/x-www-form-urlencoded",
    accept: "application/json",
  };
  const limit = limitConcurrency({ running: 8, waiting: 512 });
  let failing = false;

  async function introspectToken(token: string): Promise<JWTPayload | undefined> {
    const { outbound, url } = await endpoint();
    const body = new URLSearchParams({ token, token_type_hint: "access_token" }).toString();
    try {
      const answer = await getJson(outbound, url, { method: "POST", headers, body });
      const claims = z.looseObject({ active: z.boolean() }).parse(answer);
      failing = false;
      return claims.active ? claims : undefined;
    } catch (cause) {
      if (!failing) context.onError?.(new Error(`Introspection at ${config.issuer} failed`, { cause }));
      failing = true;
      throw unavailable("Introspection at the token's issuer failed. Try again", cause);
    }
  }

  return (token: string) => limit(() => introspectToken(token));
}
