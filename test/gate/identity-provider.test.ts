import { hash } from "node:crypto";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import * as oauth from "oauth4webapi";
import Provider from "oidc-provider";
import { describe, expect, test, vi } from "vitest";
import { generateApiKey } from "../../src/gate/identity/index.js";
import { advance, identityFor, memoryReplayCache, PUBLIC_URL, refusal } from "../support/identity.js";
import { loopback } from "../support/loopback.js";

// The provider warns that its in-memory adapter is for development.
vi.hoisted(() => vi.spyOn(console, "warn").mockImplementation(() => {}));

const signingKey = await exportJWK((await generateKeyPair("RS256", { extractable: true })).privateKey);
const secret = "s3cret: with & symbols";
const client = { client_id: "billing" };
const plainHttp = { [oauth.allowInsecureRequests]: true };
const registered = (client_id) => ({
  client_id,
  client_secret: secret,
  grant_types: ["client_credentials"],
  response_types: [],
});

async function startProvider(accessTokenFormat, options = {}) {
  let handle;
  const server = await loopback((request, response) => handle(request, response));
  const provider = new Provider(server.url, {
    clients: [registered("billing"), registered("orders")],
    jwks: { keys: [signingKey] },
    ttl: { ClientCredentials: 600, IdToken: 600 },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      introspection: { enabled: true, allowedPolicy: () => true },
      revocation: { enabled: true, allowedPolicy: () => true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ scope: "orders.read", audience, accessTokenFormat }),
      },
    },
  });
  handle = provider.callback();
  const issuer = new URL(server.url);
  const metadata = await oauth.processDiscoveryResponse(issuer, await oauth.discoveryRequest(issuer, plainHttp));
  const credentials = oauth.ClientSecretBasic(secret);
  const auth = {
    issuers: [
      {
        issuer: server.url,
        audience: [PUBLIC_URL, "orders"],
        introspection: { clientId: "orders", clientSecret: secret },
      },
    ],
  };
  return {
    ...server,
    ...(await identityFor(auth, options)),
    auth,
    provider,
    revoke: (token) => oauth.revocationRequest(metadata, client, credentials, token, plainHttp),
    async grant({ resource = PUBLIC_URL, DPoP = undefined } = {}) {
      const parameters = { scope: "orders.read", resource };
      const response = await oauth.clientCredentialsGrantRequest(metadata, client, credentials, parameters, {
        ...plainHttp,
        DPoP,
      });
      return (await oauth.processClientCredentialsResponse(metadata, client, response)).access_token;
    },
  };
}

describe.each(["jwt", "opaque"])("a real provider's %s token", (format) => {
  test("is accepted for this audience alone", async () => {
    const { bearer, grant } = await startProvider(format);
    expect((await bearer(grant())).caller).toEqual({
      tenant: "default",
      agent: "billing",
      scopes: ["orders.read"],
      chain: [],
    });
    await expect(bearer(grant({ resource: "https://other.example.com" }))).rejects.toMatchObject(refusal(/audience/));
  });

  test("bound by DPoP needs a fresh proof, on every node", async () => {
    const replays = memoryReplayCache();
    const { bearer, grant, send, auth } = await startProvider(format, { replays });
    const DPoP = oauth.DPoP(client, await oauth.generateKeyPair("ES256"));
    const token = await grant({ DPoP });
    let headers;
    await oauth.protectedResourceRequest(token, "POST", new URL(`${PUBLIC_URL}/rpc`), undefined, undefined, {
      DPoP,
      async [oauth.customFetch](_url, request) {
        headers = request.headers;
        return new Response();
      },
    });
    expect((await send(headers, { url: "/rpc?x=1" })).caller.agent).toBe("billing");
    await expect((await identityFor(auth, { replays })).send(headers)).rejects.toMatchObject(refusal(/already used/));
    await expect(bearer(token)).rejects.toMatchObject(refusal(/DPoP scheme/));
    await expect(send({ ...headers, authorization: `DPoP ${await grant()}` })).rejects.toMatchObject(
      refusal(/not bound/),
    );
  });
});

test("a DPoP proof for another key, token, request, server or time is refused", async () => {
  const { grant, send } = await startProvider("jwt");
  const keys = await oauth.generateKeyPair("ES256");
  const token = await grant({ DPoP: oauth.DPoP(client, keys) });
  async function prove(changes, { publicKey, privateKey } = keys) {
    const claims = {
      jti: crypto.randomUUID(),
      htm: "POST",
      htu: `${PUBLIC_URL}/rpc`,
      ath: hash("sha256", token, "base64url"),
    };
    const dpop = await new SignJWT({ ...claims, iat: Date.now() / 1000, ...changes })
      .setProtectedHeader({ alg: "ES256", typ: "dpop+jwt", jwk: await exportJWK(publicKey) })
      .sign(privateKey);
    return send({ authorization: `DPoP ${token}`, dpop, host: "other.example.com" });
  }
  advance(0);
  const aged = (seconds) => ({ iat: Math.floor(Date.now() / 1000) - seconds });
  for (const change of [{}, aged(90), aged(-30)]) await prove(change);
  await expect(prove({}, await oauth.generateKeyPair("ES256"))).rejects.toMatchObject(refusal(/another key/));
  await expect(prove({ ath: "x" })).rejects.toMatchObject(refusal(/ath/));
  for (const change of [{ htm: "GET" }, { htu: `${PUBLIC_URL}/other` }, { htu: "https://other.example.com/rpc" }]) {
    await expect(prove(change)).rejects.toMatchObject(refusal(/htm and htu/));
  }
  for (const change of [...[91, 3600, -31, -3600].map(aged), { jti: undefined }]) {
    await expect(prove(change)).rejects.toMatchObject(refusal(/valid proof/));
  }
  await expect(send({ authorization: `DPoP ${token}` })).rejects.toMatchObject(refusal(/valid proof/));
  await expect(send({ authorization: "DPoP dead" })).rejects.toMatchObject({
    headers: { "www-authenticate": expect.stringMatching(/^DPoP .*error="invalid_token"/) },
  });
});

test("a real provider's ID token is refused, though its audience is right", async () => {
  const { bearer, provider } = await startProvider("jwt");
  const idToken = new provider.IdToken({ sub: "ana" }, { client: await provider.Client.find("orders") });
  idToken.scope = "openid";
  idToken.set("nonce", "n");
  await expect(bearer(idToken.issue({ use: "idtoken" }))).rejects.toMatchObject(refusal(/ID token/));
});

test("a token revoked at the issuer ends its session at the next check", async () => {
  const { bearer, grant, revoke, isValid } = await startProvider("opaque");
  const token = await grant();
  const session = await bearer(token);
  await revoke(token);
  advance(61_000);
  expect(await isValid(session)).toBe(false);
  await expect(bearer(token)).rejects.toMatchObject(refusal(/not active/));
});

test("the issuer is asked once about a dead token, and never about an API key", async () => {
  const { bearer, grant, seen } = await startProvider("opaque");
  await bearer(grant());
  const before = seen.requests;
  for (const token of ["dead", "dead", generateApiKey()])
    await expect(bearer(token)).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  expect(seen.requests - before).toBe(1);
});

test("while introspection is down, new requests are unavailable and open sessions go on", async () => {
  const { bearer, grant, stop, isValid } = await startProvider("opaque");
  const token = await grant();
  const session = await bearer(token);
  await stop();
  advance(61_000);
  await expect(bearer(token)).rejects.toMatchObject({ code: "UNAVAILABLE" });
  expect(await isValid(session)).toBe(true);
});
