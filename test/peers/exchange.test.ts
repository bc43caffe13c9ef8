import Database from "better-sqlite3";
import { decodeJwt, exportJWK, generateKeyPair, jwtVerify } from "jose";
import { skill } from "legate";
import Provider, { errors } from "oidc-provider";
import { describe, expect, it, vi } from "vitest";
import { loopback } from "../support/loopback.js";
import { asking, dataOf, front, Score } from "../support/peers.js";
import { restCaller } from "../support/rest.js";
import { agentOf, host } from "../support/server.js";

// The provider warns about each of its development defaults.
vi.hoisted(() => ["warn", "info"].map((method) => vi.spyOn(console, method).mockImplementation(() => {})));

const EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const ON_BEHALF_OF = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const pair = await generateKeyPair("RS256", { extractable: true });

/** An OAuth server with the exchange grant. A test can make it misbehave through `alter`, or refuse a token. */
async function startProvider() {
  let handle;
  const { url } = await loopback((request, response) => handle(request, response));
  const client = (client_id) => ({
    client_id,
    client_secret: "a secret",
    grant_types: [EXCHANGE, ON_BEHALF_OF],
    response_types: [],
  });
  const provider = new Provider(url, {
    clients: [client("orders"), client("app")],
    jwks: { keys: [await exportJWK(pair.privateKey)] },
    ttl: { AccessToken: 300 },
    extraTokenClaims: (_, token) => token.claims,
  });
  const issue = async ({ clientId, user, audience, scope, claims }) => {
    const token = new provider.AccessToken({
      accountId: user,
      client: await provider.Client.find(clientId),
      scope,
      claims,
    });
    token.resourceServer = { audience, scope, accessTokenFormat: "jwt" };
    return token.save();
  };
  const server = {
    url,
    alter: {},
    refused: [],
    refusal: new errors.InvalidGrant(),
    asked: [],
    signIn: (scope) => issue({ clientId: "app", user: "alice", audience: "orders", scope, claims: { tenant: "acme" } }),
  };
  async function exchange(context) {
    const { oidc } = context;
    const { subject_token, audience, scope } = oidc.params;
    if (server.refused.includes(subject_token)) throw server.refusal;
    const { sub, tenant, client_id } = (await jwtVerify(subject_token, pair.publicKey)).payload;
    const claims = { tenant, act: { sub: oidc.client.clientId, act: { sub: client_id } } };
    const access_token = await issue({
      clientId: oidc.client.clientId,
      user: sub,
      audience,
      scope,
      claims,
      ...server.alter,
    });
    context.body = {
      access_token,
      token_type: "Bearer",
      expires_in: 300,
      issued_token_type: oidc.params.requested_token_type,
    };
  }
  const parameters = ["audience", "scope", "subject_token", "subject_token_type", "requested_token_type"];
  provider.registerGrantType(EXCHANGE, exchange, parameters);
  // As Entra does it: scopes are asked for and reported with the API's URI, and the token has all that have consent.
  async function onBehalfOf(context) {
    const { assertion, requested_token_use, scope: asked } = context.oidc.params;
    server.asked.push({ requested_token_use, scope: asked });
    if (server.refused.includes(assertion)) throw server.refusal;
    const { sub, tenant } = (await jwtVerify(assertion, pair.publicKey, { audience: "orders" })).payload;
    const { scope = "score" } = server.alter;
    const access_token = await issue({
      clientId: "orders",
      user: sub,
      audience: "fraud",
      claims: { tenant, scp: scope },
    });
    const listed = scope.split(" ").map((name) => `api://fraud/${name}`);
    context.body = { access_token, token_type: "Bearer", expires_in: 3269, scope: listed.join(" ") };
  }
  provider.registerGrantType(ON_BEHALF_OF, onBehalfOf, ["assertion", "requested_token_use", "scope"]);
  handle = provider.callback();
  return server;
}

async function start(
  main = asking({ scopes: ["score"] }, { scopes: ["refund", "score"] }),
  settings = {},
  issuer = {},
) {
  const [provider, door, callers] = [await startProvider(), await front(), []];
  const trusting = (audience) => ({ issuers: [{ issuer: provider.url, audience, tenantClaim: "tenant", ...issuer }] });
  const score = skill({
    description: "Scores",
    effect: "read",
    scopes: ["score"],
    run: (_, task) => callers.push(task.caller) && { risk: 1 },
  });
  const fraud = await host(agentOf({ score }, { name: "Fraud" }), { publicUrl: door.url, auth: trusting("fraud") });
  door.target = () => fraud.url;
  const exchange = {
    issuer: provider.url,
    clientId: "orders",
    clientSecret: "a secret",
    audience: "fraud",
    ...settings,
  };
  const plain = skill({ description: "Asks nobody", effect: "read", run: (_, task) => task.ask("sure", "Sure?") });
  const orders = await host(agentOf({ main, plain }, { defaultSkill: "main" }), {
    auth: trusting("orders"),
    peers: { peer: { url: door.url, effect: "read", unsigned: true, auth: { exchange } } },
  });
  const signIn = async () => restCaller(() => orders.url, await provider.signIn("refund score reports"));
  function kept() {
    const database = new Database(orders.config.store.replace("sqlite:", ""), { readonly: true });
    const rows = database.prepare("SELECT sealed FROM credentials").all();
    database.close();
    return rows;
  }
  return { provider, door, callers, orders, signIn, kept };
}

describe("token exchange at an OAuth server", () => {
  it("gives the peer a token of its own, for the same user and tenant", async () => {
    const { door, callers, signIn } = await start();
    const alice = await signIn();
    expect(dataOf(await alice.send())).toEqual({ risk: 1 });
    expect(callers).toEqual([{ tenant: "acme", agent: "orders", user: "alice", scopes: ["score"], chain: ["app"] }]);
    expect([...door.tokens].map((token) => decodeJwt(token).aud)).toEqual(["fraud"]);
  });

  it("keeps the caller's token sealed across a restart, only for that skill and until the task ends", async () => {
    const run = async (input, task) => {
      await task.sleep("pause", 500);
      return task.delegate("ask", { peer: "peer", input, output: Score, scopes: ["score"] });
    };
    const { orders, signIn, kept } = await start(
      skill({ description: "Waits", effect: "read", scopes: ["score"], peers: ["peer"], run }),
    );
    const alice = await signIn();
    await alice.send({ skill: "plain" });
    expect(kept()).toEqual([]);
    const { id } = await alice.start();
    expect(kept()).toEqual([{ sealed: expect.not.stringContaining(alice.token.split(".")[2]) }]);
    await orders.restart();
    expect(dataOf(await alice.until(id, "COMPLETED"))).toEqual({ risk: 1 });
    expect(kept()).toEqual([]);
  });

  it.each([
    ["invalid_grant", "grant request is invalid"],
    ["invalid_request", "Invalid token"],
  ])("waits for a fresh token when the issuer refuses the first with %s", async (...refusal) => {
    const { provider, signIn } = await start();
    provider.refusal = new errors.CustomOIDCProviderError(...refusal);
    const stale = await signIn();
    provider.refused.push(stale.token);
    const { id, status } = await stale.send();
    expect(status.state).toBe("TASK_STATE_AUTH_REQUIRED");
    expect(dataOf(await (await signIn()).send({ taskId: id }))).toEqual({ risk: 1 });
  });

  it.each([
    ["invalid_request", "Standard token exchange is not enabled for the requested client"],
    ["invalid_grant", "AADSTS65001: The user or administrator has not consented to use the application"],
  ])("does not wait when no fresh token would help: %s, %s", async (...refusal) => {
    const { provider, signIn } = await start();
    const alice = await signIn();
    Object.assign(provider, { refused: [alice.token], refusal: new errors.CustomOIDCProviderError(...refusal) });
    expect(dataOf(await alice.send())).toEqual({ code: "NOT_PERMITTED", happened: false });
  });

  it("takes the default scopes that Keycloak adds, where the caller holds them or they only tell who it is", async () => {
    const { provider, callers, signIn } = await start();
    provider.alter = { scope: "score reports profile email" };
    expect(dataOf(await (await signIn()).send())).toEqual({ risk: 1 });
    expect(callers[0].scopes).toEqual(["score", "reports", "profile", "email"]);
  });

  it("does not pass on a role that the peer would read as a scope which the caller lacks", async () => {
    const { provider, door, signIn } = await start(undefined, {}, { scopesClaim: ["scope", "realm_access.roles"] });
    provider.alter = { claims: { tenant: "acme", realm_access: { roles: ["legate.approve"] } } };
    expect(dataOf(await (await signIn()).send())).toEqual({ code: "NOT_PERMITTED", happened: false });
    expect(door.tokens.size).toBe(0);
    provider.alter.claims.realm_access.roles = ["reports"];
    expect(dataOf(await (await signIn()).send())).toEqual({ risk: 1 });
  });

  it.each([
    { scope: "score refund" },
    { scope: "score legate.admin" },
    { audience: "everyone" },
    { claims: { tenant: "globex" } },
  ])("does not pass on a token to which the issuer gave %j", async (alter) => {
    const { provider, door, signIn } = await start();
    provider.alter = alter;
    expect(dataOf(await (await signIn()).send())).toEqual({ code: "NOT_PERMITTED", happened: false });
    expect(door.tokens.size).toBe(0);
  });
});

describe("Entra's on-behalf-of grant", () => {
  const entra = { grant: "on_behalf_of", audience: "api://fraud" };

  it("asks for the API's scopes by their full names, and gives the peer the user's token", async () => {
    const { provider, callers, signIn } = await start(undefined, entra);
    expect(dataOf(await (await signIn()).send())).toEqual({ risk: 1 });
    expect(provider.asked).toEqual([{ requested_token_use: "on_behalf_of", scope: "api://fraud/score" }]);
    expect(callers).toMatchObject([{ tenant: "acme", agent: "orders", user: "alice", scopes: ["score"] }]);
  });

  it("asks for .default where the handler names no scope, and passes on nothing that the caller lacks", async () => {
    const { provider, door, signIn } = await start(asking(), entra);
    provider.alter = { scope: "score legate.admin" };
    expect(dataOf(await (await signIn()).send())).toEqual({ code: "NOT_PERMITTED", happened: false });
    expect([provider.asked[0].scope, door.tokens.size]).toEqual(["api://fraud/.default", 0]);
  });

  it("waits for a fresh token when the user must sign in again", async () => {
    const { provider, signIn } = await start(undefined, entra);
    const alice = await signIn();
    const refusal = new errors.CustomOIDCProviderError("interaction_required", "AADSTS50079: enroll in MFA");
    Object.assign(provider, { refused: [alice.token], refusal });
    expect((await alice.send()).status.state).toBe("TASK_STATE_AUTH_REQUIRED");
  });
});
