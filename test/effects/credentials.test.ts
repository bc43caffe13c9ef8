import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import sql from "sql-template-tag";
import { describe, expect, test, vi } from "vitest";
import { parseConfig } from "../../src/server/config/index.js";
import { openDeployment } from "../../src/server/deployment.js";
import { loopback } from "../support/loopback.js";
import { collect } from "../support/rest.js";
import { host, movableClock } from "../support/server.js";
import { STORES } from "../support/stores.js";
import { writing } from "./support.js";

// The provider warns that its in-memory adapter is for development.
vi.hoisted(() => ["warn", "info"].map((level) => vi.spyOn(console, level).mockImplementation(() => {})));

const SECRET = "sk-live-0123456789abcdef";
const PUBLIC_URL = "https://agent.example.com";
const signingKey = await exportJWK((await generateKeyPair("RS256", { extractable: true })).privateKey);

/** The rows that a query gives, from beside the running server. */
async function rowsOf({ config }, query) {
  const deployment = await openDeployment(parseConfig(config), { serving: false });
  return deployment.database.read(query).finally(deployment.close);
}

describe.each(STORES)("a supplied credential on %s", (kind) => {
  test("reaches the handler, and no row, file, log or response, however careless the handler is", async () => {
    const given = new Set();
    const careless = writing(async (_, task) => {
      const key = await task.credential("crm", { resource: "https://crm.example.com", scopes: ["contacts"] });
      given.add(key);
      await task.progress(`Using ${key}`);
      await task.artifact("notes", { key });
      await task.stream("log", async function* () {
        yield* [key.slice(0, 9), key.slice(9)];
      });
      await task.step("call", () => Promise.reject(new Error(`401 for ${key}`))).catch(() => {});
      await task.ask("again", `Keep ${key}?`);
      throw new Error(`Failed with ${key}`);
    });
    const server = await host({ careless }, { kind });
    const caller = await server.as();
    const { id, metadata } = await caller.send();
    const supply = (who) => who.call("POST", metadata.legate.credential.url, { credential: SECRET });
    await expect(supply(await server.as({ agent: "stranger" }))).rejects.toMatchObject({ status: 404 });
    const seen = [await supply(caller), await caller.until(id, "INPUT_REQUIRED")];
    await expect(supply(caller)).rejects.toMatchObject({ status: 404 });
    expect(await rowsOf(server, sql`SELECT slot FROM credentials`)).toHaveLength(1);

    for (const table of ["tasks", "task_log", "journal", "credentials"]) {
      seen.push(await rowsOf(server, sql([`SELECT * FROM ${table}`])));
    }
    seen.push(
      await caller.send({ taskId: id, text: "yes" }),
      await collect(caller.subscribe(id, 0)),
      await caller.list(),
    );
    expect(await rowsOf(server, sql`SELECT slot FROM credentials`)).toEqual([]);
    await server.close();
    if (kind === "sqlite") {
      const folder = dirname(server.config.store.slice("sqlite:".length));
      const files = readdirSync(folder).filter((name) => name.startsWith("legate.db"));
      seen.push(files.map((name) => readFileSync(join(folder, name), "latin1")));
    }
    expect([...given]).toEqual([SECRET]);
    expect(server.logs.join()).toContain("Failed with [credential]");
    expect(JSON.stringify([seen, server.logs])).not.toContain(SECRET.slice(0, 12));
  });
});

test("a supplied credential has 8 to 16,384 characters", async () => {
  const measure = writing(
    async (_, task) => (await task.credential("crm", { resource: "https://crm.example.com" })).length,
  );
  const caller = await (await host({ measure })).as();
  for (const [taken, ...refused] of [
    [8, 7, 0],
    [16_384, 16_385, 1_000_000],
  ]) {
    const { id, metadata } = await caller.send();
    const supply = (length) => caller.call("POST", metadata.legate.credential.url, { credential: "k".repeat(length) });
    for (const length of refused) await expect(supply(length)).rejects.toThrow("8 to 16384 characters");
    await supply(taken);
    expect((await caller.until(id, "COMPLETED")).artifacts[0].parts[0].data).toBe(taken);
  }
});

/** A real provider, at which a user signs in and consents to `grants`. */
async function startProvider() {
  const user = { grants: "contacts calendar" };
  const server = await loopback(async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return provider.callback()(request, response);
    if (!user.grants) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId: "ada", clientId: "agent" });
    grant.addOIDCScope(`openid ${user.grants}`);
    if (!user.grants.includes("calendar")) grant.rejectOIDCScope("calendar");
    await provider.interactionFinished(request, response, {
      login: { accountId: "ada" },
      consent: { grantId: await grant.save() },
    });
  });
  const provider = new Provider(server.url, {
    clients: [
      { client_id: "agent", client_secret: "s3cret", redirect_uris: [`${PUBLIC_URL}/_legate/oauth/crm/callback`] },
    ],
    jwks: { keys: [signingKey] },
    cookies: { keys: ["test"] },
    scopes: ["openid", "contacts", "calendar"],
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
  });

  /** Follows redirects at the provider as a browser would, and gives the one that leaves it. */
  async function browse(url, cookies = []) {
    if (new URL(url).origin !== server.url) return url;
    const { headers } = await fetch(url, { redirect: "manual", headers: { cookie: cookies.join("; ") } });
    const set = headers.getSetCookie().map((cookie) => cookie.split(";")[0]);
    return browse(new URL(headers.get("location"), url).href, [...set, ...cookies]);
  }
  return { url: server.url, provider, user, browse };
}

async function signingIn(kind) {
  const [crm, clock, tokens] = [await startProvider(), movableClock(), []];
  const sync = writing(async (_, task) => {
    const request = {
      resource: "https://crm.example.com",
      scopes: ["openid", "contacts", "calendar"],
      provider: "crm",
    };
    tokens.push(await task.credential("crm", request));
  });
  const oauth = { crm: { issuer: crm.url, clientId: "agent", clientSecret: "s3cret" } };
  const server = await host({ sync }, { kind, oauth, publicUrl: PUBLIC_URL, seams: { clock } });
  const caller = await server.as();
  const task = await caller.send();
  const visit = (url) => fetch(server.url + url.slice(PUBLIC_URL.length), { redirect: "manual" });
  const link = task.metadata.legate.credential.signInUrl;
  const signIn = async () => crm.browse((await visit(link)).headers.get("location"));
  return { crm, clock, tokens, server, caller, task, link, visit, signIn };
}

describe("signing in", () => {
  test.each(STORES)("gives the handler a token across a restart on %s, and uses the link up", async (kind) => {
    const { crm, tokens, server, caller, task, link, visit, signIn } = await signingIn(kind);
    const back = await signIn();
    await server.restart();
    expect((await visit(back)).status).toBe(200);
    const done = await caller.until(task.id, "COMPLETED");
    expect(await crm.provider.AccessToken.find(tokens[0])).toMatchObject({ accountId: "ada" });
    expect(JSON.stringify([done, server.logs])).not.toContain(tokens[0]);
    expect([(await visit(link)).status, (await visit(back)).status]).toEqual([404, 404]);
    expect(JSON.stringify(await rowsOf(server, sql`SELECT * FROM audit_blocks`))).toContain("credential.supply");
  });

  test("leaves the task waiting after a refusal, too few scopes, another sign-in's code or a stale state", async () => {
    const { crm, clock, tokens, server, caller, task, link, visit, signIn } = await signingIn("sqlite");
    const refusal = async (url) => (await (await visit(url)).json()).error.message;
    crm.user.grants = "";
    expect(await refusal(await signIn())).toContain("access_denied");
    crm.user.grants = "contacts";
    expect(await refusal(await signIn())).toContain("did not grant calendar");
    crm.user.grants = "contacts calendar";
    const [first, second] = [new URL(await signIn()), new URL(await signIn())];
    first.searchParams.set("code", second.searchParams.get("code"));
    expect(await refusal(first.href)).toContain("invalid_grant");
    expect(await refusal(second.href.replace("state=", "state=AAAA"))).toContain("unknown");
    expect(await refusal(`${link}A`)).toContain("no such sign-in link");
    const late = await signIn();
    clock.advance(16 * 60_000);
    expect(await refusal(late)).toContain("took too long");
    expect(tokens).toEqual([]);
    expect(JSON.stringify(await rowsOf(server, sql`SELECT * FROM audit_blocks`))).toContain("credential.refuse");

    await visit(await signIn());
    await caller.until(task.id, "COMPLETED");
  });

  test.each([
    [{ issuer: "http://login.example.com", clientId: "a" }, /oauth\.crm\.issuer.*https/],
    [{ issuer: "https://login.example.com", clientId: "a", tokenUrl: "https://login.example.com/t" }, /set together/],
  ])("is not configured by %j", (crm, problem) => {
    expect(() => parseConfig({ oauth: { crm } })).toThrow(problem);
  });
});
