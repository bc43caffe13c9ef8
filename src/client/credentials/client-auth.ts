import { importJWK, type JWK, SignJWT } from "jose";
import * as oauth from "oauth4webapi";
import type { ClientAuthOptions } from "./oauth-options.js";

const JWT_BEARER = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
const ALGORITHM_BY_CURVE: Record<string, string> = {
  "P-256": "ES256",
  "P-384": "ES384",
  "P-521": "ES512",
  Ed25519: "EdDSA",
};

export async function clientAuthentication(
  server: oauth.AuthorizationServer,
  { clientAuth, clientSecret, clientKey, assertionAudience }: ClientAuthOptions,
): Promise<oauth.ClientAuth> {
  const method = clientAuth ?? (clientKey ? "private_key_jwt" : clientSecret && secretMethod(server));
  if (!method) return oauth.None();
  if (method === "private_key_jwt") {
    if (!clientKey?.d) throw new Error("private_key_jwt needs clientKey, a private JWK");
    return privateKeyJwt(clientKey, assertionAudience);
  }
  if (!clientSecret) throw new Error(`${method} needs clientSecret`);
  return method === "client_secret_post" ? oauth.ClientSecretPost(clientSecret) : clientSecretBasic(clientSecret);
}

/** Basic is the default of RFC 8414, and is used unless the issuer takes a secret only in the body. */
function secretMethod({ token_endpoint_auth_methods_supported: methods = [] }: oauth.AuthorizationServer) {
  const inBody = methods.includes("client_secret_post") && !methods.includes("client_secret_basic");
  return inBody ? "client_secret_post" : "client_secret_basic";
}

/** Replaces the library's version, which also escapes `-`, `.` and `_`. Google does not decode those escapes. */
function clientSecretBasic(secret: string): oauth.ClientAuth {
  return (_server, { client_id }, _body, headers) =>
    headers.set("authorization", `Basic ${btoa(`${encodeURIComponent(client_id)}:${encodeURIComponent(secret)}`)}`);
}

/** RFC 7523. A key with a certificate thumbprint is assumed to be for Entra, which needs PS256 and the token URL. */
async function privateKeyJwt(jwk: JWK, audience: string | undefined): Promise<oauth.ClientAuth> {
  const { kid, crv = "", "x5t#S256": certificate } = jwk;
  const alg = jwk.alg ?? ALGORITHM_BY_CURVE[crv] ?? (certificate ? "PS256" : "RS256");
  const key = await importJWK(jwk, alg);
  return async (server, { client_id }, body) => {
    const aud = audience ?? (certificate ? server.token_endpoint : server.issuer);
    const assertion = await new SignJWT({ iss: client_id, sub: client_id, aud, jti: crypto.randomUUID() })
      .setProtectedHeader({ alg, typ: "JWT", kid, "x5t#S256": certificate })
      .setIssuedAt()
      .setNotBefore("0s")
      .setExpirationTime("60s")
      .sign(key);
    body.set("client_id", client_id);
    body.set("client_assertion_type", JWT_BEARER);
    body.set("client_assertion", assertion);
  };
}
