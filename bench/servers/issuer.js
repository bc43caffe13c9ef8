import { exportJWK, generateKeyPair, SignJWT } from "jose";

export const CALLERS = 64;
export const ISSUER = { issuer: "https://login.example.com", audience: "bench", tenantClaim: "tenant" };

const { publicKey, privateKey } = await generateKeyPair("RS256");

export const jwks = { keys: [{ ...(await exportJWK(publicKey)), kid: "bench", alg: "RS256", use: "sig" }] };

export const tokenFor = ({ user, agent = "agent", tenant, scope = "bench.run legate.view" }) =>
  new SignJWT({ client_id: agent, tenant, scope })
    .setProtectedHeader({ alg: "RS256", kid: "bench", typ: "at+jwt" })
    .setIssuer(ISSUER.issuer)
    .setAudience(ISSUER.audience)
    .setSubject(user)
    .setIssuedAt()
    .setExpirationTime("12h")
    .sign(privateKey);

/** An access token for each caller: different users and agents, in eight tenants. */
export const tokens = await Promise.all(
  Array.from({ length: CALLERS }, (_, index) =>
    tokenFor({ user: `user-${index}`, agent: `agent-${index}`, tenant: `tenant-${index % 8}`, scope: "bench.run" }),
  ),
);
