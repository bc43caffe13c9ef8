import { once } from "node:events";
import { get } from "node:http";
import { skill } from "legate";
import { serve } from "legate/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { generateSigningJwk, importSigningKey } from "../../../src/keys/signing-key.js";
import { hostWithSignIn, OPERATOR, PUBLIC, pairsIn, signInByHttp } from "../../support/console.js";
import { advance } from "../../support/identity.js";
import { message } from "../../support/rest.js";
import { agentOf, host } from "../../support/server.js";
import { newStore, POSTGRES } from "../../support/stores.js";

const skills = { echo: skill({ description: "Echoes", effect: "read", run: (text) => text }) };
const JSON_BODY = { "content-type": "application/json", "a2a-version": "1.0" };

async function local(config = {}) {
  const server = await serve(agentOf(skills), {
    listen: "127.0.0.1:0",
    log: { level: "silent" },
    ...(await newStore()),
    ...config,
  });
  onTestFinished(() => server.close());
  const redeem = (link) =>
    fetch(`${server.url}/_legate/console/session`, {
      method: "POST",
      headers: JSON_BODY,
      body: JSON.stringify({ token: link.split("=")[1] }),
    });
  async function signIn() {
    const response = await redeem(server.consoleLink());
    return { cookie: pairsIn(response)[0], "x-legate-console": (await response.json()).key };
  }
  const status = async (path, headers, init = {}) =>
    (await fetch(server.url + path, { ...init, headers: { ...JSON_BODY, ...headers } })).status;
  return { ...server, redeem, signIn, status };
}

describe("the one-time link", () => {
  test("works once, within an hour", async () => {
    const server = await local();
    const [link, late] = [server.consoleLink(), server.consoleLink()];
    const answers = await Promise.all([server.redeem(link), server.redeem(link)]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 403]);
    expect(answers.find(({ ok }) => ok).headers.get("set-cookie")).toMatch(/; HttpOnly; SameSite=Strict$/);
    advance(61 * 60_000);
    expect((await server.redeem(late)).status).toBe(403);
  });

  test("is not offered where auth is configured, unless asked for", async () => {
    const server = await local({ auth: {} });
    expect(server.consoleLink()).toBeUndefined();
    expect((await server.redeem("=x")).status).toBe(404);
    const asked = await local({ auth: {}, console: { link: { scopes: ["legate.view"] } } });
    expect(await asked.status("/_legate/tasks", await asked.signIn())).toBe(200);
    expect(await asked.status("/_legate/approvals", await asked.signIn())).toBe(403);
  });
});

describe("a session", () => {
  test("needs its cookie and its own key together, and never works from another site", async () => {
    const { signIn, status } = await local();
    const [mine, other] = [await signIn(), await signIn()];
    expect(await status("/_legate/me", mine)).toBe(200);
    expect(await status("/_legate/me", { cookie: mine.cookie })).toBe(401);
    expect(await status("/_legate/me", { ...mine, cookie: other.cookie })).toBe(401);
    expect(await status("/_legate/me", { ...mine, cookie: mine.cookie.replace(/=..../, "=AAAA") })).toBe(401);
    const elsewhere = { ...mine, origin: "https://other.example" };
    expect(await status("/_legate/keys", elsewhere, { method: "POST", body: '{"agent":"a"}' })).toBe(403);
  });

  test("ends at sign-out, when its user is blocked, and in time", async () => {
    const { signIn, status } = await local();
    const [left, lapsing, blocked] = [await signIn(), await signIn(), await signIn()];
    await status("/_legate/console/session", left, { method: "DELETE" });
    expect([await status("/_legate/me", left), await status("/_legate/me", lapsing)]).toEqual([401, 200]);
    advance(8 * 3_600_000 + 1000);
    expect(await status("/_legate/me", lapsing)).toBe(401);
    advance(-8 * 3_600_000);
    expect(
      await status("/_legate/controls", blocked, {
        method: "POST",
        body: '{"kind":"caller","user":"operator","force":true}',
      }),
    ).toBe(200);
    expect(await status("/_legate/me", blocked)).toBe(401);
  });

  test("stands in for a required signature on Legate's own API only", async () => {
    const { publicJwk } = await importSigningKey(await generateSigningJwk("ES256"));
    const { signIn, status } = await local({
      auth: { signatures: { keys: { keys: [publicJwk] } } },
      console: { link: {} },
    });
    const session = await signIn();
    expect(await status("/_legate/tasks", session)).toBe(200);
    expect(
      await status("/message:send", session, { method: "POST", body: JSON.stringify({ message: message() }) }),
    ).toBe(401);
  });
});

describe("the console's files", () => {
  test("come with a strict policy, and only from the built folder", async () => {
    const { url, status } = await local();
    const page = await fetch(`${url}/console`);
    expect(page.url).toBe(`${url}/console/index.html`);
    expect(page.headers.get("content-security-policy")).toMatch(
      /^default-src 'none';(?!.*unsafe).*frame-ancestors 'none'/,
    );
    expect(await status("/console/assets/..%2F..%2Fcli%2Fmain.js")).toBe(404);
    expect(await (await local({ console: { enabled: false } })).status("/console/")).not.toBe(200);
  });

  test("are refused, as a session is, under a host name that is not the server's", async () => {
    const server = await local({ console: { hosts: ["Proxy.internal"] } });
    const session = await server.signIn();
    async function under(host, path) {
      const [response] = await once(get(server.url + path, { headers: { ...session, host } }), "response");
      return response.resume().statusCode;
    }
    for (const path of ["/console/", "/_legate/console/session", "/_legate/me"]) {
      const statuses = ["rebound.example", "localhost:1", "[::1]", "proxy.internal"].map((host) => under(host, path));
      expect(await Promise.all(statuses), path).toEqual([403, 200, 200, 200]);
    }
  });
});

describe("OpenID Connect", () => {
  test("gives the scopes of the user's roles in their tenant, whichever node they come back to", async () => {
    const first = await hostWithSignIn(skills, { publicUrl: PUBLIC, kind: POSTGRES ? "postgres" : "sqlite" });
    const { auth: _, ...config } = first.config;
    const second = POSTGRES ? await host(skills, { ...config, issuer: first.issuer }) : first;
    first.visitor.claims = { sub: "vic", name: "Vic", org: "globex", groups: ["viewers", "constructor"] };
    const { me, name, cookie } = await signInByHttp(first, second);
    expect(me.caller).toMatchObject({ tenant: "globex", user: "vic", scopes: ["legate.view"] });
    expect(name).toBe("Vic");
    expect(cookie).toMatch(/^__Secure-.*; Path=\/orders; HttpOnly; SameSite=Strict; Secure$/);
  });

  test("refuses a user with no role or tenant, a refusal at the provider, and another browser's answer", async () => {
    const server = await hostWithSignIn(skills, { publicUrl: PUBLIC });
    const problemOf = async (claims, tamper?) => {
      server.visitor.claims = claims;
      const { me, problem } = await signInByHttp(server, server, tamper);
      expect(me.error.code).toBe(401);
      return problem;
    };
    expect(await problemOf({ ...OPERATOR, groups: ["sales"] })).toMatch(/none of the roles/);
    expect(await problemOf({ ...OPERATOR, org: undefined })).toMatch(/no org claim/);
    expect(await problemOf(undefined)).toMatch(/did not sign you in/);
    expect(await problemOf(OPERATOR, () => [])).toMatch(/another browser/);
    const mine = pairsIn(await fetch(`${server.url}/_legate/console/oidc`, { redirect: "manual" }));
    expect(await problemOf(OPERATOR, () => mine)).toMatch(/did not sign you in/);
  });
});
