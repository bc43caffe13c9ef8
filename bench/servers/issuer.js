import { exportJWK, generateKeyPair, SignJWT } from "jose";

export const CALLERS = 64;
export const ISSUER = { issuer: "https://login.example.com", audience: "bench", tenantClaim: "tenant" };

const { publicKey, privateKey } = await generateKeyPair("RS256");

export const jwks = { keys: [{ ...(await exportJWK(publicKey)), kid: "bench", alg: "RS256", use: "sig" }] };

/** An access token for each caller: different users and agents, in eight tenants. */
export const tokens = await Promise.all(
  Array.from({ length: CALLERS }, (_, index) =>
    new SignJWT({ client_id: `agent-${index}`, tenant: `tenant-${index % 8}`, scope: "bench.run" })
      .setProtectedHeader({ alg: "RS256", kid: "bench", typ: "at+jwt" })
      .setIssuer(ISSUER.issuer)
      .setAudience(ISSUER.audience)
      .setSubject(`user-${index}`)
      .setIssuedAt()
      .setExpirationTime("12h")
      .sign(privateKey),
  ),
);
