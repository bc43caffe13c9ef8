import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import {
  containsCredential,
  findDevelopmentKeys,
  generateApiKey,
  hashApiKey,
  hashPassword,
} from "../../src/gate/identity/index.js";
import { advance, identityFor, PUBLIC_URL, parseAuth, refusal } from "../support/identity.js";
import { createIssuer } from "../support/issuer.js";
import { scratchFolder } from "../support/loopback.js";

const key = generateApiKey();
const entry = { hash: hashApiKey(key), tenant: "acme", agent: "billing", scopes: ["orders.read"] };
const { config, token } = await createIssuer();

describe("API keys", () => {
  test("come in either header, and a replacement keeps the owner", async () => {
    const next = generateApiKey();
    const { send, bearer } = await identityFor({
      apiKeys: [entry, { ...entry, hash: `sha256:${hashApiKey(next).toUpperCase()}` }],
    });
    const session = await bearer(key);
    expect(session.caller).toEqual({ tenant: "acme", agent: "billing", scopes: ["orders.read"], chain: [] });
    expect((await send({ "x-api-key": next })).owner).toBe(session.owner);
  });

  test("are refused when unknown, expired, empty or given as their hash", async () => {
    const { send, bearer } = await identityFor({ issuers: [config], apiKeys: [{ ...entry, expiresAt: "2020-01-01" }] });
    await expect(bearer(key)).rejects.toMatchObject(refusal(/expired/));
    for (const value of [generateApiKey(), entry.hash, "", await token()]) {
      await expect(send({ "x-api-key": value })).rejects.toMatchObject(refusal(/not known|empty/));
    }
  });

  test("in the store are looked up once, and again when due", async () => {
    const stored = new Map([[entry.hash, entry]]);
    const findApiKey = vi.fn(async (hash) => stored.get(hash));
    const { bearer, isValid } = await identityFor({ recheck: "5s" }, { findApiKey });
    const [session] = await Promise.all([bearer(key), bearer(key)]);
    await bearer(key);
    expect(findApiKey).toHaveBeenCalledOnce();
    stored.clear();
    advance(5001);
    expect(await isValid(session)).toBe(false);
    await expect(bearer(key)).rejects.toMatchObject(refusal(/not known/));
  });
});

describe("development keys", () => {
  test("are made once, privately, for a caller and a separate approver", async () => {
    const development = { directory: join(scratchFolder(), "state"), scopes: ["orders.read"] };
    expect(findDevelopmentKeys(development.directory)).toBeUndefined();
    const { developmentKeys } = await identityFor(undefined, { development });
    expect(findDevelopmentKeys(development.directory)).toEqual(developmentKeys);
    expect(statSync(join(development.directory, "caller.key")).mode & 0o777).toBe(0o600);

    const restarted = await identityFor(undefined, { development });
    const [{ caller }, { caller: approver }] = await Promise.all(
      [developmentKeys.caller, developmentKeys.approver].map(restarted.bearer),
    );
    expect(caller.scopes).toEqual(["orders.read", "legate.cancel"]);
    expect(approver).toMatchObject({
      tenant: caller.tenant,
      scopes: ["legate.approve", "legate.view", "legate.admin"],
    });
    expect(approver.agent).not.toBe(caller.agent);

    const configured = await identityFor({ apiKeys: [entry] }, { development });
    await expect(configured.bearer(developmentKeys.caller)).rejects.toMatchObject(refusal(/not known/));
  });
});

test("HTTP Basic checks the name and the password", async () => {
  const password = "pässword:with a colon";
  const { send } = await identityFor({ basic: [{ username: "ops", hash: await hashPassword(password) }] });
  const basic = (text) => send({ authorization: `Basic ${Buffer.from(text).toString("base64")}` });
  const session = await basic(`ops:${password}`);
  expect(session.caller).toMatchObject({ tenant: "default", agent: "ops" });
  expect(containsCredential(session, `it is ${password}`)).toBe(true);
  for (const wrong of ["ops:wrong", `nobody:${password}`, "ops"])
    await expect(basic(wrong)).rejects.toMatchObject(refusal(/wrong/));
  await expect(send()).rejects.toMatchObject({
    headers: { "www-authenticate": expect.stringContaining("Basic realm") },
  });
});

test.each([
  ["synchronous", (answer) => answer],
  ["asynchronous", async (answer) => answer],
])("a %s custom authenticator names the caller, or leaves it to the other schemes", async (_name, give) => {
  const authenticate = ({ headers }) => give(headers.who === undefined ? undefined : { agent: headers.who });
  const { send, bearer } = await identityFor({ authenticate, apiKeys: [entry] });
  expect((await send({ who: "kit" })).caller).toEqual({ tenant: "default", agent: "kit", scopes: [], chain: [] });
  expect((await bearer(key)).caller.agent).toBe("billing");
  await expect(send({ who: "" })).rejects.toMatchObject(refusal(/agent/));
  await expect(send()).rejects.toMatchObject(refusal(/no credential/));
});

describe("anonymous callers", () => {
  const handle = (id) => ({ "legate-anonymous-id": id });

  test("are refused unless the server admits them", async () => {
    const { send } = await identityFor({ apiKeys: [entry] });
    await expect(send(handle(crypto.randomUUID()))).rejects.toMatchObject(refusal(/no credential/));
  });

  test("share an owner only by sharing a handle", async () => {
    const { send } = await identityFor({}, { anonymous: true });
    const mine = handle(crypto.randomUUID());
    const sessions = await Promise.all([mine, handle(crypto.randomUUID()), {}, {}].map((headers) => send(headers)));
    expect(new Set(sessions.map(({ owner }) => owner)).size).toBe(4);
    expect(await send(mine)).toMatchObject({ anonymous: true, owner: sessions[0].owner, caller: { scopes: [] } });
  });

  test("are not what a bad credential or a guessable handle becomes", async () => {
    const { send } = await identityFor({}, { anonymous: true });
    const bad = [
      { authorization: "Bearer x" },
      { authorization: "x" },
      handle("me"),
      handle("00000000-0000-0000-0000-000000000000"),
    ];
    for (const headers of bad) await expect(send(headers)).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  });
});

test("the card, the challenge and the resource's metadata say what is configured", async () => {
  const flows = [{ tokenUrl: "https://login.example.com/token" }];
  const identity = await identityFor(
    { issuers: [{ ...config, jwks: undefined, flows }], apiKeys: [entry] },
    { scopes: ["a"] },
  );
  expect(identity.securitySchemes).toEqual({
    bearer: { httpAuthSecurityScheme: { scheme: "Bearer" } },
    apiKey: { apiKeySecurityScheme: { location: "header", name: "X-API-Key" } },
    oidc: { openIdConnectSecurityScheme: { openIdConnectUrl: `${config.issuer}/.well-known/openid-configuration` } },
    oauth: { oauth2SecurityScheme: { flows: { clientCredentials: { ...flows[0], scopes: { a: "a" } } } } },
  });
  expect(identity.requirementsFor(["a"])).toEqual(
    ["bearer", "apiKey", "oidc", "oauth"].map((name) => ({ schemes: { [name]: { list: ["a"] } } })),
  );
  expect(identity.resourceMetadata(PUBLIC_URL)).toMatchObject({
    resource: PUBLIC_URL,
    authorization_servers: [config.issuer],
    scopes_supported: ["a"],
  });
  const { headers } = await identity.send().catch((error) => error);
  expect(headers["www-authenticate"]).toContain(
    `resource_metadata="${PUBLIC_URL}/.well-known/oauth-protected-resource"`,
  );
});

const introspection = { clientId: "a", clientSecret: "b" };
const other = { ...config, issuer: "https://other.example.com" };

test.each([
  [{ issuer: [] }, /Unrecognized key/],
  [{ issuers: [{ ...config, audience: undefined }] }, /must be the aud/],
  [{ issuers: [{ ...config, algorithms: ["HS256"] }] }, /algorithms/],
  [{ issuers: [{ ...config, jwks: { keys: [{ kty: "oct", k: "AA" }] } }] }, /public keys only/],
  [{ issuers: [{ ...config, issuer: "login", jwks: undefined }] }, /URL for discovery/],
  [{ issuers: [{ ...config, issuer: "legate:api-key" }] }, /reserved/],
  [{ issuers: [{ ...config, tenant: "acme" }] }, /together with tenantClaim/],
  [{ issuers: [config, other] }, /must list the tenants/],
  [{ issuers: [config, config] }, /must not repeat/],
  [{ issuers: [config, other].map((one) => ({ ...one, tenants: ["a"], introspection })) }, /only one/],
  [{ apiKeys: [{ ...entry, hash: "legate_key" }] }, /not the key itself/],
  [{ apiKeys: [{ ...entry, scopes: ["a b"] }] }, /one scope/],
  [{ certificates: [{ id: "spiffe://example.org/a*" }] }, /SPIFFE id/],
  [{ signatures: { required: true } }, /needs keys or agents/],
])("a mistake in the configuration is named (%#)", (auth, message) => {
  expect(() => parseAuth(auth)).toThrow(message);
});
