import { hash } from "node:crypto";
import { calculateJwkThumbprint, exportJWK, generateKeyPair, SignJWT } from "jose";
import { describe, expect, test } from "vitest";
import { identityFor, PUBLIC_URL, parseAuth, refusal } from "../support/identity.js";
import { createIssuer } from "../support/issuer.js";
import { lookAlike, PROVIDERS } from "../support/provider-tokens.js";

const { config, token } = await createIssuer();
const other = await createIssuer({ issuer: "https://other.example.com" });

async function callerFor(settings, claims) {
  const { bearer } = await identityFor({ issuers: [{ ...config, ...settings }] });
  return (await bearer(token(claims))).caller;
}

/** A provider's entry from the manual, with changes. Returns a function from claims to their session. */
async function verifierFor(name, changes = {}) {
  const { entry, sign } = await lookAlike(name);
  const { bearer } = await identityFor({ issuers: [{ ...entry, ...changes }] });
  return (claims) => bearer(sign(claims));
}

describe("without a provider", () => {
  test.each([
    ["Okta's cid", { cid: "shop", sub: "ada", auth_time: 1 }, { agent: "shop", user: "ada" }],
    ["Entra's appid", { appid: "shop", sub: "ada", oid: "o", scp: "a" }, { agent: "shop", user: "ada" }],
    ["the appid of an Entra application", { appid: "shop", sub: "sp", oid: "sp" }, { agent: "shop" }],
    ["a lone sub", { sub: "shop" }, { agent: "shop" }],
  ])("%s names the agent", async (_, claims, names) => {
    const { agent, user } = await callerFor({}, { client_id: undefined, scope: undefined, ...claims });
    expect({ agent, user }).toEqual(names);
  });

  test("each claim setting takes a name, a path, or a name with dots in it", async () => {
    const settings = {
      agentClaim: "app.id",
      userClaim: "https://example.com/user",
      scopesClaim: ["realm_access.roles", "perms"],
      tenantClaim: "kubernetes.io.namespace",
    };
    const claims = {
      app: { id: 7 },
      "https://example.com/user": "ada",
      realm_access: { roles: ["a", "Order Desk", 5] },
      perms: "b c",
      scopes: ["not.read"],
      "kubernetes.io": { namespace: "prod" },
    };
    const caller = { tenant: "prod", agent: "7", user: "ada", scopes: ["a", "b", "c"], chain: [] };
    expect(await callerFor(settings, claims)).toEqual(caller);
  });

  test.each([
    [{ agentClaim: "app.id" }, { app: "shop" }, /needs app\.id/],
    [{ agentClaim: "constructor.name" }, {}, /needs constructor\.name/],
    [{ userClaim: "oid" }, { user: "ada" }, /user in the oid claim/],
    [{ userClaim: "email" }, { user: "ada", email: "bob@example.com", email_verified: false }, /not verified/],
    [{ requireGrant: true }, {}, /no access here/],
  ])("%j refuses %j", async (settings, claims, message) => {
    await expect(callerFor(settings, claims)).rejects.toMatchObject(refusal(message));
  });

  test("a grant adds scopes for its subject, and not for its app's users or an agent that acts for it", async () => {
    const grants = ["shop", "ada"].map((subject) => ({ subject, scopes: [`for.${subject}`] }));
    const scopesOf = async (claims) =>
      (await callerFor({ grants }, { agent: "shop", scopes: ["own"], ...claims })).scopes;
    expect(await scopesOf({})).toEqual(["own", "for.shop"]);
    expect(await scopesOf({ user: "ada" })).toEqual(["own", "for.ada"]);
    expect(await scopesOf({ user: "bob" })).toEqual(["own"]);
    expect(await scopesOf({ user: "ada", act: { sub: "planner" } })).toEqual(["own"]);
  });
});

describe("a provider's own conventions", () => {
  test("Entra: both token versions of a tenant make one owner, and another tenant's are refused", async () => {
    const verify = await verifierFor("entra");
    const v2 = PROVIDERS.entra.user("ada", "shop", []);
    const iss = "https://sts.windows.net/11111111-2222-3333-4444-555555555555/";
    const v1 = { ...v2, iss, aud: "api://orders", ver: "1.0", azp: undefined, azpacr: undefined, appid: "shop" };
    expect((await verify(v1)).owner).toBe((await verify(v2)).owner);
    await expect(verify({ ...v1, iss: iss.replace("1", "9") })).rejects.toMatchObject(refusal(/not trusted/));
    await expect(verify({ ...PROVIDERS.entra.idToken("ada"), aud: v2.aud })).rejects.toMatchObject(
      refusal(/needs azp/),
    );
  });

  test("Keycloak: a person who takes a service account's name is still a user", async () => {
    const verify = await verifierFor("keycloak");
    const { caller } = await verify(PROVIDERS.keycloak.user("service-account-shop", "shop", []));
    expect(caller.user).toBe("id-service-account-shop");
  });

  test("Keycloak: a DPoP token with its extra cnf member works, and only with its proof", async () => {
    const { entry, sign } = await lookAlike("keycloak");
    const { publicKey, privateKey } = await generateKeyPair("ES256");
    const jwk = await exportJWK(publicKey);
    const cnf = { jkt: await calculateJwkThumbprint(jwk), "kc-jkt-type": "DPoP" };
    const bound = await sign({ ...PROVIDERS.keycloak.user("ada", "shop", []), typ: "DPoP", cnf });
    const dpop = await new SignJWT({ htm: "POST", htu: `${PUBLIC_URL}/rpc`, ath: hash("sha256", bound, "base64url") })
      .setProtectedHeader({ alg: "ES256", typ: "dpop+jwt", jwk })
      .setJti("1")
      .setIssuedAt()
      .sign(privateKey);
    const { send, bearer } = await identityFor({ issuers: [entry] });
    expect((await send({ authorization: `DPoP ${bound}`, dpop })).caller.user).toBe("id-ada");
    await expect(bearer(bound)).rejects.toMatchObject(refusal(/DPoP scheme/));
  });

  test("Cognito: client_id stands in for a missing aud only, and other APIs' scopes keep their prefix", async () => {
    const verify = await verifierFor("cognito");
    const claims = { ...PROVIDERS.cognito.service("shop", []), scope: "orders/read stock/write" };
    expect((await verify(claims)).caller.scopes).toEqual(["read", "stock/write"]);
    for (const changes of [{ client_id: "stranger" }, { aud: "stock" }])
      await expect(verify({ ...claims, ...changes })).rejects.toMatchObject(refusal(/another audience/));
    await expect(verify({ ...claims, aud: "shop", token_use: "id" })).rejects.toMatchObject(refusal(/ID token/));
  });

  test("Google and GitHub: only the subjects in grants get in", async () => {
    const [google, github] = [await verifierFor("google"), await verifierFor("github")];
    const ada = PROVIDERS.google.user("ada", "shop");
    const job = (sub) => github({ ...PROVIDERS.github.service("shop"), sub });
    expect((await google({ ...ada, iss: "accounts.google.com" })).caller.scopes).toContain("legate.approve");
    expect((await job("repo:acme/site:pull_request")).caller.scopes).toEqual(["orders.read"]);
    const strangers = [
      () => google(PROVIDERS.google.service("stranger")),
      () => google({ ...ada, email_verified: false }),
      () => job("repo:acme-2/billing:ref:refs/heads/main"),
    ];
    for (const stranger of strangers) await expect(stranger()).rejects.toMatchObject(refusal(/no access here/));
  });

  test("SPIFFE: a token must be from the trust domain, and signed by one of its token keys", async () => {
    const { entry, sign } = await lookAlike("spiffe");
    const svid = PROVIDERS.spiffe.service("shop");
    const { bearer } = await identityFor({ issuers: [entry] });
    expect((await bearer(sign({ ...svid, iss: "https://spire.example.org" }))).issuer).toBe("spiffe://example.org");
    const foreign = { ...svid, sub: "spiffe://example.org.evil.test/shop" };
    await expect(bearer(sign(foreign))).rejects.toMatchObject(refusal(/not trusted/));
    await expect(bearer(sign({ ...foreign, iss: entry.issuer }))).rejects.toMatchObject(refusal(/trust domain/));

    const jwks = { keys: entry.jwks.keys.map((key) => ({ ...key, use: "x509-svid" })) };
    const authorities = await identityFor({ issuers: [{ ...entry, jwks }] });
    await expect(authorities.bearer(sign(svid))).rejects.toMatchObject(refusal(/unknown key/));
  });
});

describe("the configuration", () => {
  const untenanted = [config, other.config].map((one) => ({ ...one, tenantClaim: undefined }));
  const github = (subject) => [{ provider: "github", audience: "a", grants: [{ subject }] }];

  test.each([
    ["several issuers with no tenant", untenanted, /several issuers/],
    ["one of several with no tenant", [{ ...untenanted[0], tenant: "a" }, untenanted[1]], /several issuers/],
    ["Google without grants", [{ provider: "google", audience: "a" }], /anyone can get a token/],
    ["Google by its issuer alone", [{ issuer: "https://accounts.google.com", audience: "a" }], /anyone can/],
    [
      "GitHub by its issuer alone",
      [{ issuer: "https://token.actions.githubusercontent.com", audience: "a" }],
      /anyone/,
    ],
    ["a grant for everyone", github("*"), /whole last part/],
    ["a grant for every repository", github("repo:*"), /whole last part/],
    ["a grant for the start of a name", github("repo:acme*"), /whole last part/],
    ["Okta without its issuer", [{ provider: "okta", audience: "a" }], /is required/],
    ["a SPIFFE id as a trust domain", [{ ...config, provider: "spiffe", issuer: "spiffe://a/b" }], /trust domain/],
  ])("refuses %s", (_, issuers, message) => {
    expect(() => parseAuth({ issuers })).toThrow(message);
  });

  test.each(Object.keys(PROVIDERS))("of %s is unchanged by a second parse", async (name) => {
    const parsed = parseAuth({ issuers: [(await lookAlike(name)).entry] });
    expect(parseAuth(parsed)).toEqual(parsed);
  });
});
