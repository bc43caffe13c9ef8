import { text } from "node:stream/consumers";
import { decodeJwt, exportJWK, generateKeyPair } from "jose";
import { authorizationCode, clientCredentials, deviceFlow } from "legate/client";
import Provider from "oidc-provider";
import { expect, test, vi } from "vitest";
import { generateSigningJwk } from "../../src/keys/signing-key.js";
import { advance } from "../support/identity.js";
import { loopback } from "../support/loopback.js";
import { answer, drop, mockAgent, open, task } from "../support/mock-agent.js";

// The provider warns about each of its development defaults.
vi.hoisted(() => ["warn", "info"].map((method) => vi.spyOn(console, method).mockImplementation(() => {})));

const RESOURCE = "https://agent.example.com";
const redirectUri = "http://127.0.0.1/callback";
const signingKey = await exportJWK((await generateKeyPair("RS256", { extractable: true })).privateKey);
const ok = answer(task("WORKING"));
const tokensSeen = ({ requests }) => requests.map(({ headers }) => headers.authorization.split(" ")[1]);

async function startProvider(features = {}) {
  let handle;
  const { url } = await loopback((request, response) => handle(request, response));
  const userGrants = ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"];
  const provider = new Provider(url, {
    clients: [
      {
        client_id: "service",
        client_secret: "a secret & more",
        grant_types: ["client_credentials"],
        response_types: [],
      },
      { client_id: "app", token_endpoint_auth_method: "none", grant_types: userGrants, redirect_uris: [redirectUri] },
    ],
    jwks: { keys: [signingKey] },
    ttl: { ClientCredentials: 600, AccessToken: 600 },
    issueRefreshToken: () => true,
    features: {
      clientCredentials: { enabled: true },
      deviceFlow: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: "read", accessTokenFormat: "jwt" }),
      },
      ...features,
    },
  });
  handle = provider.callback();
  const grants = [];
  provider.on("grant.success", ({ oidc }) => grants.push(oidc.params.grant_type));
  const common = { issuer: url, scopes: ["read"], parameters: { resource: RESOURCE } };
  return {
    grants,
    service: { ...common, clientId: "service", clientSecret: "a secret & more" },
    app: { ...common, clientId: "app" },
  };
}

/** Goes through the provider's pages as the user `ada`, submitting each form, and gives the URL where that ends. */
async function signIn(start) {
  const cookies = new Map();
  let [url, body] = [new URL(start), undefined];
  for (let step = 0; step < 15 && !url.href.startsWith(redirectUri); step++) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split("=")[0], line.split(";")[0]);
    const page = await response.text();
    const action = /<form[^>]*action="([^"]+)"/.exec(page)?.[1];
    const next = response.headers.get("location") ?? action;
    if (!next) break;
    const hidden = [...page.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map((match) => match.slice(1));
    [url, body] = [new URL(next, url), action && new URLSearchParams([...hidden, ["login", "ada"], ["password", "x"]])];
  }
  return url;
}

test("client credentials are fetched once for many calls, and again near expiry or after a refusal", async () => {
  const { service, grants } = await startProvider();
  const mock = await mockAgent([ok, ok, ok, answer("", 401), ok]);
  const client = await open(mock.url, { credentials: clientCredentials(service) });
  await Promise.all([client.get("t1"), client.get("t1")]);
  expect(decodeJwt(tokensSeen(mock)[0])).toMatchObject({ client_id: "service", aud: RESOURCE, scope: "read" });
  expect(grants).toHaveLength(1);
  advance(580_000);
  await client.get("t1");
  advance(10_000);
  await client.get("t1");
  expect([grants.length, new Set(tokensSeen(mock)).size]).toEqual([3, 3]);
});

test("a wrong secret gives the issuer's reason, and nothing is sent", async () => {
  const { service } = await startProvider();
  const mock = await mockAgent([ok]);
  const client = await open(mock.url, { credentials: clientCredentials({ ...service, clientSecret: "wrong" }) });
  const failure = { code: "CREDENTIALS_FAILED", delivery: "unsent", message: expect.stringMatching(/invalid_client/) };
  await expect(client.get("t1")).rejects.toMatchObject(failure);
  expect(mock.requests).toEqual([]);
});

test("the authorization code flow signs a user in once, and then refreshes", async () => {
  const { app, grants } = await startProvider();
  const mock = await mockAgent([ok]);
  const authorize = vi.fn(signIn);
  const client = await open(mock.url, { credentials: authorizationCode({ ...app, redirectUri, authorize }) });
  await client.get("t1");
  advance(580_000);
  await client.get("t1");
  expect(authorize.mock.calls[0][0].searchParams.get("code_challenge_method")).toBe("S256");
  expect(grants).toEqual(["authorization_code", "refresh_token"]);
  expect(tokensSeen(mock).map(decodeJwt)).toMatchObject(Array(2).fill({ sub: "ada", aud: RESOURCE }));
});

test("a callback with another state is refused", async () => {
  const { app } = await startProvider();
  const authorize = async (url) => String(await signIn(url)).replace("state=", "state=x");
  const client = await open((await mockAgent([ok])).url, {
    credentials: authorizationCode({ ...app, redirectUri, authorize }),
  });
  await expect(client.get("t1")).rejects.toThrow(/state/);
});

test("the device flow gives the token of the user who entered the code", async () => {
  const { app } = await startProvider();
  const mock = await mockAgent([ok]);
  await (await open(mock.url, { credentials: deviceFlow({ ...app, prompt: (it) => signIn(it.urlWithCode) }) })).get(
    "t1",
  );
  expect(decodeJwt(tokensSeen(mock)[0]).sub).toBe("ada");
});

test("the device flow waits while the user has not answered, until the call's deadline", async () => {
  const { app } = await startProvider();
  const stop = new AbortController();
  const credentials = deviceFlow({ ...app, prompt: () => {}, signal: stop.signal });
  const client = await open((await mockAgent([ok])).url, { credentials });
  await expect(client.get("t1", { timeout: 500 })).rejects.toMatchObject({ code: "TIMED_OUT", delivery: "unsent" });
  stop.abort();
});

test("a DPoP token is bound at the issuer, and both sides' nonces are used", async () => {
  const { service } = await startProvider({ dPoP: { nonceSecret: Buffer.alloc(32, 1), requireNonce: () => true } });
  const mock = await mockAgent([
    answer("", 401, { "www-authenticate": 'DPoP error="use_dpop_nonce"', "dpop-nonce": "n1" }),
    ok,
  ]);
  const credentials = clientCredentials({ ...service, dpop: await generateSigningJwk("ES256") });
  await (await open(mock.url, { credentials })).get("t1", { historyLength: 1 });
  expect(decodeJwt(tokensSeen(mock)[1]).cnf).toHaveProperty("jkt");
  expect(decodeJwt(mock.requests[1].headers.dpop)).toMatchObject({
    nonce: "n1",
    htm: "GET",
    htu: `${mock.url}/tasks/t1`,
  });
});

/** An issuer that answers its nth request with the nth step, and later ones with the last. */
async function scriptedIssuer(steps, metadata = {}) {
  const forms = [];
  const { url } = await loopback(async (request, response) => {
    forms.push(Object.fromEntries(new URLSearchParams(await text(request))));
    steps[Math.min(forms.length, steps.length) - 1](response);
  });
  const issuer = { issuer: url, token_endpoint: url, device_authorization_endpoint: url, ...metadata };
  return { forms, options: { issuer, clientId: "app" } };
}

const json = (body, code = 200) => answer(body, code, { "content-type": "application/json" });
const issued = json({ access_token: "first", token_type: "Bearer", expires_in: 600 });
const deviceCode = (seconds) =>
  json({
    device_code: "d",
    user_code: "u",
    verification_uri: "https://login.test",
    interval: 0.01,
    expires_in: seconds,
  });

test("a token serves until it expires while its issuer is down", async () => {
  const { options } = await scriptedIssuer([issued, drop]);
  const mock = await mockAgent([ok]);
  const client = await open(mock.url, { credentials: clientCredentials(options) });
  await client.get("t1");
  advance(580_000);
  await client.get("t1");
  advance(20_000);
  await expect(client.get("t1")).rejects.toMatchObject({ code: "CREDENTIALS_FAILED" });
  expect(tokensSeen(mock)).toEqual(["first", "first"]);
});

test("the secret goes in the body to an issuer that takes it only there, and each request names the resource", async () => {
  const metadata = { token_endpoint_auth_methods_supported: ["client_secret_post"] };
  const { options, forms } = await scriptedIssuer([deviceCode(60), issued], metadata);
  await deviceFlow({ ...options, clientSecret: "s", parameters: { resource: RESOURCE }, prompt() {} })({});
  expect(forms).toMatchObject(Array(2).fill({ client_secret: "s", resource: RESOURCE }));
});

test("the device flow outlasts a broken connection, and says when its code has expired", async () => {
  const signIn = async (...steps) => deviceFlow({ ...(await scriptedIssuer(steps)).options, prompt() {} })({});
  expect(await signIn(deviceCode(60), drop, issued)).toEqual({ authorization: "Bearer first" });
  const pending = json({ error: "authorization_pending" }, 400);
  await expect(signIn(deviceCode(0.001), pending)).rejects.toThrow("before the code expired");
});
