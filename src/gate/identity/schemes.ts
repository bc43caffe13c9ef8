/** Derives the card's security schemes, the resource metadata and the 401 challenges from the configuration. */
import type { SecurityRequirement, SecurityScheme } from "../../protocol/card.js";
import type { JsonObject } from "../../protocol/types.js";
import { BASIC_CHALLENGE } from "./basic.js";
import { ALGORITHMS, type AuthConfig, type IssuerConfig } from "./config.js";
import { DPOP_CHALLENGE } from "./possession.js";

export interface AuthMethods {
  auth: AuthConfig;
  apiKeys: boolean;
  dpop: boolean;
  scopes: readonly string[];
}

export function securitySchemes({ auth, apiKeys, scopes }: AuthMethods): Record<string, SecurityScheme> {
  const schemes: Record<string, SecurityScheme> = {};
  const { issuers } = auth;
  if (apiKeys || issuers.length > 0 || auth.authenticate)
    schemes.bearer = { httpAuthSecurityScheme: { scheme: "Bearer" } };
  if (apiKeys) schemes.apiKey = { apiKeySecurityScheme: { location: "header", name: "X-API-Key" } };
  if (auth.basic.length > 0) schemes.basic = { httpAuthSecurityScheme: { scheme: "Basic" } };
  if (auth.certificates.length > 0) schemes.mtls = { mtlsSecurityScheme: { description: "A client certificate" } };
  const numbered = (name: string, index: number) => (index === 0 ? name : `${name}${index + 1}`);
  for (const [index, { issuer }] of issuers.filter(({ jwks }) => !jwks).entries()) {
    const openIdConnectUrl = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
    schemes[numbered("oidc", index)] = { openIdConnectSecurityScheme: { openIdConnectUrl } };
  }
  for (const [index, flow] of issuers.flatMap(({ flows }) => flows).entries()) {
    schemes[numbered("oauth", index)] = oauthScheme(flow, scopes);
  }
  return schemes;
}

function oauthScheme(urls: IssuerConfig["flows"][number], scopes: readonly string[]): SecurityScheme {
  const flow = { ...urls, scopes: Object.fromEntries(scopes.map((scope) => [scope, scope])) };
  if (urls.authorizationUrl)
    return { oauth2SecurityScheme: { flows: { authorizationCode: { ...flow, pkceRequired: true } } } };
  const flows = urls.deviceAuthorizationUrl ? { deviceCode: flow } : { clientCredentials: flow };
  return { oauth2SecurityScheme: { flows } };
}

/** Returns one requirement per scheme, which means that any one scheme with these scopes is enough. */
export function requirements(
  schemes: Record<string, SecurityScheme>,
  scopes: readonly string[],
): SecurityRequirement[] {
  return Object.keys(schemes).map((name) => ({ schemes: { [name]: scopes.length > 0 ? { list: [...scopes] } : {} } }));
}

/** RFC 9728 puts the well-known name between a resource's host and its path. */
export function resourceMetadataUrl(resource: string): string {
  const { origin, pathname } = new URL(resource);
  return `${origin}/.well-known/oauth-protected-resource${pathname.replace(/\/$/, "")}`;
}

export function resourceMetadata({ auth, dpop, scopes }: AuthMethods, resource: string): JsonObject {
  return {
    resource,
    ...(auth.issuers.length > 0 && { authorization_servers: auth.issuers.map(({ issuer }) => issuer) }),
    ...(scopes.length > 0 && { scopes_supported: [...scopes] }),
    bearer_methods_supported: ["header"],
    ...(dpop && { dpop_signing_alg_values_supported: [...ALGORITHMS] }),
  };
}

/** Returns the `WWW-Authenticate` header for a request without a credential. */
export function challenges({ auth, dpop }: AuthMethods, resource?: string): string {
  const pointer = resource && auth.issuers.length > 0 ? `, resource_metadata="${resourceMetadataUrl(resource)}"` : "";
  const offered = [`Bearer realm="legate"${pointer}`, dpop && DPOP_CHALLENGE, auth.basic.length > 0 && BASIC_CHALLENGE];
  return offered.filter(Boolean).join(", ");
}
