import { inspect } from "node:util";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { describe, expect, test } from "vitest";
import { containsCredential } from "../../src/gate/identity/index.js";
import { advance, identityFor, incoming, refusal } from "../support/identity.js";
import { createIssuer } from "../support/issuer.js";

const { config, token, privateKey } = await createIssuer();
const impostor = await createIssuer();
const second = await createIssuer({ issuer: "https://other.example.com" });
const trusting = (changes = {}, options = {}) => identityFor({ issuers: [{ ...config, ...changes }] }, options);

const now = () => Math.floor(Date.now() / 1000);
const claims = { iss: config.issuer, aud: config.audience, exp: now() + 600, sub: "a", tenant: "acme" };
const typed = (typ) => new SignJWT(claims).setProtectedHeader({ alg: "ES256", typ }).sign(privateKey);
const bare = { client_id: undefined, scope: undefined };

describe("a token's caller", () => {
  test.each([
    [
      { agent: "a", scopes: ["x", "y"] },
      { agent: "a", scopes: ["x", "y"] },
    ],
    [
      { agent: "a", user: "u" },
      { agent: "a", user: "u" },
    ],
    [
      { ...bare, sub: "u", azp: "b", scp: ["x"] },
      { agent: "b", user: "u", scopes: ["x"] },
    ],
    [
      { ...bare, sub: "s", scp: "x  y" },
      { agent: "s", scopes: ["x", "y"] },
    ],
    [
      { ...bare, sub: "s", tenant: 42 },
      { agent: "s", tenant: "42" },
    ],
    [
      { user: "u", act: { sub: "c", act: { sub: "b", act: { sub: "a" } } } },
      { agent: "c", user: "u", chain: ["b", "a"] },
    ],
  ])("%j", async (given, caller) => {
    const session = await (await trusting()).bearer(token(given));
    expect(session.caller).toEqual({ tenant: "acme", scopes: [], chain: [], ...caller });
    expect(session.delegated).toBe("act" in given);
    expect([session, session.caller, session.caller.scopes].every(Object.isFrozen)).toBe(true);
  });

  test("is in the default or the fixed tenant when no claim is configured", async () => {
    const tenantWith = async (tenant) =>
      (await (await trusting({ tenantClaim: undefined, tenant })).bearer(token())).caller.tenant;
    expect([await tenantWith(undefined), await tenantWith("fixed")]).toEqual(["default", "fixed"]);
  });

  test("owns tasks by issuer, tenant, agent and user, whatever its scopes", async () => {
    const { bearer } = await identityFor({
      issuers: [config, second.config].map((one) => ({ ...one, tenants: ["acme", "b"] })),
    });
    const tokens = [
      token(),
      second.token(),
      token({ tenant: "b" }),
      token({ agent: "ab", user: "c" }),
      token({ agent: "a", user: "bc" }),
    ];
    const owners = await Promise.all(tokens.map(async (one) => (await bearer(one)).owner));
    expect(new Set(owners).size).toBe(tokens.length);
    expect((await bearer(token({ scopes: ["x"] }))).owner).toBe(owners[0]);
    await expect(bearer(second.token({ tenant: "c" }))).rejects.toMatchObject(refusal(/may not assert/));
  });
});

test.each([
  ["alg none", () => new UnsecuredJWT(claims).encode(), /algorithm/],
  [
    "the public key used as an HMAC secret",
    () =>
      new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).sign(Buffer.from(JSON.stringify(config.jwks.keys[0]))),
    /algorithm/,
  ],
  ["another key", () => impostor.token(), /signature is wrong/],
  ["another issuer", () => second.token(), /issuer/],
  ["another audience", () => token({ aud: "other" }), /audience/],
  ["no audience", () => token({ aud: undefined }), /no aud/],
  ["no expiry", () => token({ exp: undefined }), /no exp/],
  ["an expiry just past", () => token({ exp: now() - 1 }), /expired/],
  ["a start in the future", () => token({ nbf: now() + 600 }), /nbf/],
  ["no tenant", () => token({ tenant: undefined }), /tenant claim/],
  ["a tenant that is a path", () => token({ tenant: "../b" }), /plain name/],
  ["no caller", () => token({ ...bare, sub: undefined }), /no caller/],
  ["a line break in a name", () => token({ user: "a\nb" }), /user/],
  ["an overlong name", () => token({ agent: "a".repeat(513) }), /agent/],
  ["scopes that are not text", () => token({ scope: { a: 1 } }), /scope/],
  ["an actor without a subject", () => token({ act: {} }), /act/],
  [
    "an endless chain",
    () =>
      token({
        act: Array(30)
          .fill(0)
          .reduce((act) => ({ sub: "a", act }), undefined),
      }),
    /chain/,
  ],
  ["a binding of an unknown kind", () => token({ cnf: { kid: "k" } }), /cnf/],
  ["the type of a DPoP proof", () => typed("dpop+jwt"), /typ/],
  ["an ID token's nonce", () => token({ nonce: "n" }), /ID token/],
  ["an ID token's at_hash", () => token({ at_hash: "h" }), /ID token/],
  ["an ID token's token_use", () => token({ token_use: "id" }), /ID token/],
  ["only a sign-in time", () => token({ ...bare, auth_time: 1 }), /ID token/],
  ["its own client as audience, and no scope", () => token({ ...bare, azp: config.audience }), /ID token/],
  ["parts that are not JSON", () => "eyJ.eyJ.x", /malformed/],
  ["more than 16 KiB", () => token({ pad: "x".repeat(16_384) }), /16 KiB/],
])("a token with %s gets a 401 that does not repeat it", async (_name, make, message) => {
  const value = await make();
  const error = await (await trusting()).bearer(value).catch((error) => error);
  expect(error).toMatchObject(refusal(message));
  expect(inspect(error)).not.toContain(value);
});

test("a credential may have 16 KiB, and a token may start 30 s ahead", async () => {
  const { bearer } = await trusting();
  advance(0);
  const padding = Math.floor(((16_384 - (await token({ pad: "" })).length) * 3) / 4) - 1;
  const longest = await token({ pad: "x".repeat(padding) });
  expect(longest.length).toBeGreaterThan(16_380);
  for (const good of [longest, token({ nbf: now() + 30 })]) expect((await bearer(good)).caller.agent).toBe("caller");
  await expect(bearer(longest.padEnd(16_385, "x"))).rejects.toMatchObject(refusal(/16 KiB/));
  await expect(bearer(token({ nbf: now() + 31 }))).rejects.toMatchObject(refusal(/nbf/));
});

test("algorithms, the type and a binding can be demanded", async () => {
  for (const typ of ["JWT", "application/at+JWT", undefined]) await (await trusting()).bearer(typed(typ));
  await expect((await trusting({ algorithms: ["RS256"] })).bearer(token())).rejects.toMatchObject(refusal(/algorithm/));
  await expect((await trusting({ requireType: "true" })).bearer(typed("JWT"))).rejects.toMatchObject(refusal(/typ/));
  await expect((await trusting({ requireBinding: true })).bearer(token())).rejects.toMatchObject(refusal(/bound/));
});

test("a token without a kid is tried against each key that fits", async () => {
  const spare = await exportJWK((await generateKeyPair("ES256")).publicKey);
  const { bearer } = await trusting({ jwks: { keys: [spare, ...config.jwks.keys] } });
  expect((await bearer(typed("JWT"))).caller.agent).toBe("a");
});

test("concurrent first uses share a session, and later ones get it without a promise", async () => {
  const { send, authenticate } = await trusting();
  const headers = { authorization: `bearer ${await token()}` };
  const [first, again] = await Promise.all([send(headers), send(headers)]);
  expect(again).toBe(first);
  expect(authenticate(incoming(headers))).toBe(first);
});

test("a cached token's signature does not vouch for other claims", async () => {
  const { bearer } = await trusting();
  const [good, admin] = [await token(), await token({ scopes: ["legate.admin"] })];
  await bearer(good);
  const spliced = admin.slice(0, admin.lastIndexOf(".")) + good.slice(good.lastIndexOf("."));
  await expect(bearer(spliced)).rejects.toMatchObject(refusal(/signature/));
});

test("expiry and revocation reach a cached session, and a stored copy of it", async () => {
  const revoked = new Set();
  const { bearer, isValid } = await trusting({}, { isRevoked: ({ credentialId }) => revoked.has(credentialId) });
  const tokens = [await token({ exp: now() + 20 }), await token({ jti: "two" })];
  const sessions = await Promise.all(tokens.map(bearer));
  const validity = () => Promise.all([...sessions, ...structuredClone(sessions)].map(isValid));
  expect(await validity()).toEqual([true, true, true, true]);
  revoked.add("two");
  advance(21_000);
  expect(await validity()).toEqual([false, false, false, false]);
  await expect(bearer(tokens[0])).rejects.toMatchObject(refusal(/expired/));
  await expect(bearer(tokens[1])).rejects.toMatchObject(refusal(/revoked/));
});

test("a session recognises its credential, and does not show it", async () => {
  const value = await token();
  const session = await (await trusting()).bearer(value);
  expect(containsCredential(session, Buffer.from(`use ${value} please`))).toBe(true);
  expect(containsCredential(session, "hello")).toBe(false);
  expect(inspect(session, { depth: 9 }) + JSON.stringify({ ...session })).not.toContain(value);
});
