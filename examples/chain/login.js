// Stands in for the company's identity provider.
import { exportJWK, generateKeyPair, SignJWT } from "jose";

const issuer = "https://login.example.com";
const { publicKey, privateKey } = await generateKeyPair("ES256");
const jwks = { keys: [await exportJWK(publicKey)] };

/** The entry under `auth.issuers` by which an agent trusts it. */
export const trustedBy = (audience) => ({ issuer, audience, jwks, tenantClaim: "tenant", tenants: ["acme"] });

export const signIn = ({ user, client, audience, scopes }) =>
  new SignJWT({ iss: issuer, aud: audience, sub: user, client_id: client, scope: scopes.join(" "), tenant: "acme" })
    .setProtectedHeader({ alg: "ES256", typ: "at+jwt" })
    .setExpirationTime("1h")
    .sign(privateKey);
