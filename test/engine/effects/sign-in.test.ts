import { connect } from "legate/client";
import sql from "sql-template-tag";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseConfig } from "../../../src/config/index.js";
import { legate } from "../../support/command.js";
import { hostWithSignIn } from "../../support/console.js";
import { rowsOf, writing } from "../../support/effects.js";
import { loopback, scratchFolder } from "../../support/loopback.js";
import { front } from "../../support/peers.js";
import { host, movableClock } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { browser, startProvider } from "./oauth.js";

const PUBLIC_URL = "https://agent.example.com";
const CALLBACK = /oauth\/crm\/callback/;
const HOUR = 3_600_000;
const WRONG_CODE = "BBBBBBBB";

/** A task of Ada's that waits for a sign-in, and then asks `questions`. `tokens` has what each run was given. */
async function signingIn({
  start = host,
  scopes = ["openid", "contacts", "calendar"],
  questions = 0,
  crm: keys = {},
  ...options
} = {}) {
  const [crm, clock, tokens] = [await startProvider(options.publicUrl ?? PUBLIC_URL), movableClock(), []];
  const sync = writing(async (_, task) => {
    tokens.push(await task.credential("crm", { resource: "https://crm.example.com", scopes, provider: "crm" }));
    for (let asked = 0; asked < questions; asked++) await task.ask(`more ${asked}`, "More?");
    return "done";
  });
  const oauth = { crm: { ...crm.config, ...keys } };
  const server = await start({ sync }, { oauth, publicUrl: PUBLIC_URL, seams: { clock }, ...options });
  const caller = await server.as({ user: "ada", scopes: ["legate.cancel"] });
  const task = await caller.send();
  const { signInUrl: link, url } = task.metadata.legate.credential;
  const newBrowser = () => browser((address) => address.replace(PUBLIC_URL, server.url));
  const post = (body, who = caller) => who.call("POST", new URL(url).pathname, body);
  const visit = (address, until?) => newBrowser()(address, until);
  const audit = async () => JSON.stringify(await rowsOf(server, sql`SELECT * FROM audit_blocks`));
  const stored = () => rowsOf(server, sql`SELECT * FROM credentials`);
  const accountOf = async (token) => (await crm.provider.AccessToken.find(token))?.accountId;
  return { crm, clock, tokens, server, caller, task, link, newBrowser, post, visit, audit, stored, accountOf };
}

describe.each(STORES)("a sign-in on %s", (kind) => {
  test("gives the handler a token once the owner posts its code, across restarts, and uses the link up", async () => {
    const { tokens, server, caller, task, link, visit, post, audit, stored, accountOf } = await signingIn({ kind });
    const back = await visit(link, CALLBACK);
    await server.restart();
    const { code } = await visit(back.url);
    expect(code).toMatch(/^[A-Z]{8}$/);
    const held = await stored();
    await server.restart();
    await post({ code: ` ${code.slice(0, 4)}-${code.slice(4).toLowerCase()}\n` });
    const done = await caller.until(task.id, "COMPLETED");
    expect(await accountOf(tokens[0])).toBe("ada");
    expect(JSON.stringify([done, held, server.logs, await audit()])).not.toMatch(new RegExp(`${tokens[0]}|${code}`));
    expect([(await visit(link)).status, (await visit(back.url)).status]).toEqual([404, 404]);
    expect(await audit()).toContain("credential.supply");
    expect(await stored()).toEqual([]);
  });

  test("by someone who was sent the link gives the task nothing, and five wrong codes discard it", async () => {
    const { crm, tokens, server, caller, task, link, visit, post, stored } = await signingIn({ kind });
    crm.user.name = "victor";
    const { code, text } = await visit(link);
    expect(text).toContain("If someone else sent you this link");
    await expect(post({ code }, await server.as({ user: "victor" }))).rejects.toMatchObject({ status: 404 });
    await expect(post({ code: "123" })).rejects.toThrow("must be the 8 letters");

    const guesses = await Promise.allSettled(Array.from({ length: 12 }, () => post({ code: WRONG_CODE })));
    expect(guesses.filter(({ reason }) => reason.message.includes("is not the one"))).toHaveLength(5);
    expect(await stored()).toEqual([]);
    await expect(post({ code })).rejects.toMatchObject({ status: 409 });
    expect([tokens, (await caller.get(task.id)).status.state]).toEqual([[], "TASK_STATE_AUTH_REQUIRED"]);
  });
});

describe("a sign-in's code", () => {
  test("works on the fifth try, and also when it is posted as the credential", async () => {
    const { tokens, caller, task, link, visit, post, accountOf } = await signingIn();
    const { code } = await visit(link);
    for (const left of [4, 3, 2, 1]) await expect(post({ code: WRONG_CODE })).rejects.toThrow(`Tries left: ${left}`);
    await post({ credential: code });
    await caller.until(task.id, "COMPLETED");
    expect(await accountOf(tokens[0])).toBe("ada");
  });

  test("ends with a later sign-in, after 15 minutes, and with its task", async () => {
    const { clock, caller, task, link, visit, post, stored } = await signingIn();
    const [first, second] = [await visit(link), await visit(link)];
    await expect(post({ code: first.code })).rejects.toThrow("latest sign-in");
    clock.advance(16 * 60_000);
    await expect(post({ code: second.code })).rejects.toThrow("Open the sign-in link");
    await visit(link);
    expect(await stored()).toHaveLength(1);
    await caller.cancel(task.id);
    expect(await stored()).toEqual([]);
  });
});

describe("where Legate has a sign-in of its own", () => {
  const withConsole = async (options = {}) => {
    const scene = await signingIn({ start: hostWithSignIn, ...options });
    // Neither has a role in the console.
    const be = (sub) => Object.assign(scene.server.visitor, { claims: { sub, org: "acme" } });
    return { ...scene, be };
  };

  test("the owner needs no code, and gets no console session by it", async () => {
    const { be, tokens, caller, task, link, newBrowser, audit, accountOf } = await withConsole();
    be("ada");
    expect((await newBrowser()(link)).text).toContain("You are signed in");
    await caller.until(task.id, "COMPLETED");
    expect(await accountOf(tokens[0])).toBe("ada");
    expect(await audit()).not.toContain("console.sign_in");
  });

  test("anyone else is refused, whether they were sent the link or the provider's own URL", async () => {
    const { be, crm, link, visit, audit, stored } = await withConsole();
    be("ada");
    const atProvider = await visit(link, new RegExp(`^${crm.config.issuer}/`));
    be("victor");
    crm.user.name = "victor";
    expect(await visit(link)).toMatchObject({ status: 403, text: expect.stringContaining("someone else's task") });
    expect(await visit(atProvider.url)).toMatchObject({
      status: 403,
      text: expect.stringContaining("another browser"),
    });
    expect(await stored()).toEqual([]);
    expect(await audit()).toContain("NOT_THE_OWNER");
  });

  test("a code is still used for an owner that cannot sign in there, and where the provider's entry says so", async () => {
    const { server, visit } = await withConsole();
    const { metadata } = await (await server.as({ agent: "service" })).send();
    expect((await visit(metadata.legate.credential.signInUrl)).code).toHaveLength(8);
    const byCode = await withConsole({ crm: { confirm: "code" } });
    expect((await byCode.visit(byCode.link)).code).toHaveLength(8);
  });
});

describe("a provider's answer", () => {
  test("leaves the task waiting after a refusal, too few scopes, another sign-in's code or a stale state", async () => {
    const { crm, clock, caller, task, link, visit, post, audit, stored } = await signingIn();
    const refusal = async (url) => JSON.parse((await visit(url)).text).error.message;
    const signIn = async () => new URL((await visit(link, CALLBACK)).url);
    crm.user.grants = "";
    expect(await refusal(link)).toContain("access_denied");
    crm.user.grants = "contacts";
    expect(await refusal(link)).toContain("did not grant calendar");
    crm.user.grants = "contacts calendar";
    const [first, second, late] = [await signIn(), await signIn(), await signIn()];
    first.searchParams.set("code", second.searchParams.get("code"));
    expect(await refusal(first.href)).toContain("invalid_grant");
    expect(await refusal(second.href.replace("state=", "state=AAAA"))).toContain("unknown");
    expect(await refusal(`${link}A`)).toContain("no such sign-in link");
    crm.rewrite = () => ({ ok: false, error: "bad_redirect_uri" });
    expect(await refusal(link)).toContain("refused the sign-in (bad_redirect_uri)");
    crm.rewrite = (body) => body;
    clock.advance(16 * 60_000);
    expect(await refusal(late.href)).toContain("took too long");
    expect(await stored()).toEqual([]);
    expect(await audit()).toContain("credential.refuse");

    await post({ code: (await visit(link)).code });
    await caller.until(task.id, "COMPLETED");
  });

  const [GRAPH, GOOGLE] = ["https://graph.microsoft.com", "https://www.googleapis.com/auth"];
  test.each([
    ["Microsoft", ["offline_access", `${GRAPH}/user.read`, "Mail.Send"], { scope: `User.Read ${GRAPH}/Mail.Send` }],
    ["Microsoft, for .default", [`${GRAPH}/.default`], { scope: "User.Read" }],
    ["Google", ["email", `${GOOGLE}/drive.file`], { scope: `openid ${GOOGLE}/userinfo.email ${GOOGLE}/drive.file` }],
    ["Slack", ["chat:write", "commands"], { token_type: "bot", scope: "commands,chat:write", expires_in: undefined }],
  ])("is taken in the form that %s gives it", async (_, scopes, fields) => {
    const { crm, tokens, caller, task, link, visit, post } = await signingIn({ scopes: ["openid", ...scopes] });
    crm.rewrite = (body) => ({ ...body, ...fields, access_token: "the token itself" });
    await post({ code: (await visit(link)).code });
    await caller.until(task.id, "COMPLETED");
    expect(tokens).toEqual(["the token itself"]);
  });
});

describe("the token of a sign-in", () => {
  async function signedIn(options) {
    const scene = await signingIn({ questions: 4, ...options });
    const { caller, task, link, visit, post, clock, tokens } = scene;
    await post({ code: (await visit(link)).code });
    await caller.until(task.id, "INPUT_REQUIRED");
    /** Runs the handler again after a time, and returns the token that it got. */
    async function after(ms) {
      clock.advance(ms);
      await caller.send({ taskId: task.id });
      return tokens.at(-1);
    }
    return { ...scene, after };
  }

  test.each(STORES)(
    "is refreshed on %s when it is about to end, each time with the latest refresh token",
    async (kind) => {
      const { tokens, server, after, accountOf, stored, audit } = await signedIn({ kind });
      expect(await after(HOUR / 2)).toBe(tokens[0]);
      const second = await after(HOUR / 2 - 60_000);
      await server.restart();
      const third = await after(HOUR);
      expect(new Set([tokens[0], second, third]).size).toBe(3);
      expect(await accountOf(third)).toBe("ada");
      expect(await after(0)).toBe(third);
      expect(await stored()).toEqual([]);
      expect(await audit()).toContain("credential.refresh");
    },
  );

  test("serves until it ends while the provider is down, and the task then waits for the provider", async () => {
    const { crm, clock, tokens, server, caller, task, after } = await signedIn();
    crm.down = true;
    expect(await after(HOUR - 60_000)).toBe(tokens[0]);
    clock.advance(HOUR);
    await caller.start({ taskId: task.id });
    await vi.waitFor(() => expect(server.logs.join()).toContain("a task is postponed"));
    expect(tokens).toHaveLength(2);
    crm.down = false;
    clock.advance(60_000);
    await caller.until(task.id, "INPUT_REQUIRED");
    expect(tokens[2]).not.toBe(tokens[0]);
  });

  test("stays as it is once the provider refuses a refresh, and the provider is not asked again", async () => {
    const { crm, tokens, after } = await signedIn();
    crm.rewrite = vi.fn(() => ({ ok: false, error: "invalid_refresh_token" }));
    expect([await after(HOUR), await after(HOUR)]).toEqual([tokens[0], tokens[0]]);
    expect(crm.rewrite).toHaveBeenCalledOnce();
  });
});

test.each([
  [{ issuer: "http://login.example.com", clientId: "a" }, /oauth\.crm\.issuer.*https/],
  [{ issuer: "https://login.example.com", clientId: "a", tokenUrl: "https://login.example.com/t" }, /set together/],
])("a provider is not configured by %j", (crm, problem) => {
  expect(() => parseConfig({ oauth: { crm } })).toThrow(problem);
});

describe("the code can be sent", () => {
  /** At its real address, which a client can reach. */
  async function reachable() {
    const door = await front();
    const scene = await signingIn({ publicUrl: door.url, questions: 1 });
    door.target = () => scene.server.url;
    const run = (command, ...args) =>
      legate(scratchFolder(), command, door.url, "--token", scene.caller.token, ...args);
    return { ...scene, url: door.url, run };
  }

  test("with the client, and only to the agent's own origin", async () => {
    const { url, caller, task, link, visit } = await reachable();
    const client = await connect(url, { token: caller.token });
    onTestFinished(() => client.close());
    const other = await loopback((_, response) => response.end());
    const elsewhere = { ...task, metadata: { legate: { credential: { url: other.url } } } };
    await expect(client.supply(elsewhere, { code: WRONG_CODE })).rejects.toMatchObject({ code: "FOREIGN_ORIGIN" });
    expect(other.seen.requests).toBe(0);
    const { code } = await visit(link);
    await expect(client.supply(task, { code: WRONG_CODE })).rejects.toThrow("Tries left: 4");
    await client.supply(task, { code });
    expect((await client.wait(task.id)).state).toBe("TASK_STATE_INPUT_REQUIRED");
  });

  test("with legate send", async () => {
    const { run, visit } = await reachable();
    const { stderr } = await run("send", "hi").ended;
    const { code } = await visit(/Sign in at (\S+)/.exec(stderr)[1]);
    const sent = await run("send", "--task", /--task (\S+) --code CODE/.exec(stderr)[1], "--code", code).ended;
    expect(sent.stderr).toMatch(/More\?[\s\S]*Answer: legate send/);
  });

  test("with legate chat", async () => {
    const { run, visit } = await reachable();
    const chat = run("chat");
    chat.child.stdin.write("hi\n");
    const { code } = await visit(await chat.printed(/http\S+sign-in\S+/, "stderr"));
    chat.child.stdin.end(`/code ${code}\nyes\n`);
    expect(await chat.ended).toMatchObject({ code: 0, stdout: "done\n" });
  });
});
