import { exportJWK, generateKeyPair, SignJWT } from "jose";

interface Claims {
  tenant?: string;
  agent?: string;
  user?: string;
  scopes?: readonly string[];
  [claim: string]: unknown;
}

/** An issuer with no server: `config` goes in `auth.issuers`, and `token` signs access tokens that it accepts. */
export async function createIssuer({ issuer = "https://login.example.com", audience = "agent", kid = "test" } = {}) {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const jwks = { keys: [{ ...(await exportJWK(publicKey)), kid, alg: "ES256" }] };
  return {
    config: { issuer, audience, jwks, tenantClaim: "tenant" },
    privateKey,
    /** Any other claim is added as it is; `undefined` leaves a default one out. */
    token({ agent = "caller", user, scopes = [], ...claims }: Claims = {}): Promise<string> {
      return new SignJWT({
        iss: issuer,
        aud: audience,
        exp: Math.floor(Date.now() / 1000) + 3600,
        sub: user ?? agent,
        client_id: agent,
        scope: scopes.join(" "),
        tenant: "acme",
        ...claims,
      })
        .setProtectedHeader({ alg: "ES256", kid, typ: "at+jwt" })
        .sign(privateKey);
    },
  };
}
