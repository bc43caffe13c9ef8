/** What the gateway shows of an agent, what it tells it, and what it says when the agent misbehaves. */
import { json } from "node:stream/consumers";
import { decodeJwt } from "jose";
import { skill } from "legate";
import { connect } from "legate/client";
import { describe, expect, test } from "vitest";
import { loopback } from "../support/loopback.js";
import { textOf } from "../support/rest.js";
import { agentOf, host } from "../support/server.js";
import { CARD, endOf, guarded, NO_AGENTS, startUpstream } from "./upstream.js";

describe("the card", () => {
  test("has the agent's name and skills, the gateway's addresses, security and signature, and no other address", async () => {
    const card = (url) => ({
      description: `Served at ${url}/rpc`,
      iconUrl: `${url}/icon.png`,
      documentationUrl: "https://docs.example.com/desk",
      provider: { organization: "Acme", url },
      securitySchemes: { own: { apiKeySecurityScheme: { location: "header", name: "x-own" } } },
    });
    const { upstream, server } = await guarded({ card, entry: { scopes: ["orders"] } });
    const keys = await (await fetch(`${server.url}/.well-known/jwks.json`)).json();
    const client = await connect(server.url, { keys });
    await client.close();
    expect(client.card).toMatchObject({
      name: CARD.name,
      version: CARD.version,
      skills: CARD.skills,
      documentationUrl: "https://docs.example.com/desk",
      capabilities: { streaming: true, pushNotifications: true },
      supportedInterfaces: [{ url: `${server.url}/rpc` }, { url: server.url }],
    });
    for (const { securityRequirements } of client.card.skills)
      expect(JSON.stringify(securityRequirements)).toContain("orders");
    for (const hidden of [new URL(upstream.url).host, "x-own"])
      expect(JSON.stringify(client.card)).not.toContain(hidden);
  });

  test("of each agent, hosted or guarded, is under its own path, and they share no tasks", async () => {
    const { url } = await startUpstream();
    const peer = { url, effect: "read", unsigned: true };
    const local = agentOf(
      { echo: skill({ description: "Echo", effect: "read", run: (text) => text }) },
      { name: "local" },
    );
    const server = await host(local, { peers: { one: peer, two: peer }, gateway: { one: null, two: {} } });
    const caller = await server.as();
    const at = (name, method, path, body?) => caller.call(method, `/agents/${name}${path}`, body);
    const message = { messageId: "m", role: "ROLE_USER", parts: [{ text: "hi" }] };
    for (const name of ["local", "one", "two"]) {
      const { supportedInterfaces } = await at(name, "GET", "/.well-known/agent-card.json");
      expect(supportedInterfaces[0].url).toBe(`${server.url}/agents/${name}/rpc`);
      const { task } = await at(name, "POST", "/message:send", { message });
      expect((await at(name, "GET", "/tasks")).tasks.map(({ id }) => id)).toEqual([task.id]);
      await expect(at(name === "one" ? "two" : "one", "GET", `/tasks/${task.id}`)).rejects.toMatchObject({
        status: 404,
      });
    }
  });
});

describe("the agent's credential", () => {
  test.each([
    [undefined, undefined],
    [{ bearer: "the-gateways-own" }, "Bearer the-gateways-own"],
  ])("is the configured one, %j, and never the caller's", async (auth, expected) => {
    const { upstream, caller } = await guarded({ peer: { auth } });
    await caller.cancel((await caller.send("ask", { headers: { cookie: "a=b", "x-private": "1" } })).id);
    expect(upstream.headers.map(({ authorization }) => authorization)).toEqual([expected, expected]);
    expect(JSON.stringify(upstream.headers)).not.toMatch(/cookie|x-private/);
  });

  test("can be minted, naming the caller's user and no more scopes than the gateway's", async () => {
    const { upstream, server } = await guarded({
      peer: { auth: { mint: { audience: "desk" } } },
      entry: { scopes: ["orders"] },
    });
    await (await server.as({ tenant: "acme", user: "ada", scopes: ["orders", "payroll"] })).send();
    const claims = decodeJwt(upstream.headers[0].authorization.slice("Bearer ".length));
    expect(claims).toMatchObject({
      iss: server.url,
      aud: "desk",
      scope: "orders",
      tenant: "acme",
      sub: expect.stringMatching(/#ada$/),
    });
  });
});

describe("a file that the agent serves", () => {
  const PNG = Buffer.from("not really a picture");
  async function serving(keys = {}) {
    const found = await guarded({ peer: { auth: { bearer: "the-gateways-own" } }, ...keys });
    found.upstream.app.get("/a.png", (_, response) => response.type("png").send(PNG));
    found.upstream.app.get("/a.html", (_, response) => response.type("html").send("<p>"));
    const give = (path, mediaType = "image/png") =>
      found.caller.send({
        text: "file",
        data: { url: new URL(path, found.upstream.url), mediaType, filename: "a.png" },
      });
    return { ...found, give };
  }

  test("is fetched with the agent's credential, and served to the owner alone by a link of the gateway's", async () => {
    const { upstream, server, caller, give } = await serving();
    const [part] = (await give("/a.png")).artifacts[0].parts;
    expect(part).toMatchObject({ url: expect.stringContaining(`${server.url}/_legate/files/`), filename: "a.png" });
    expect(upstream.headers.at(-1).authorization).toBe("Bearer the-gateways-own");
    expect(Buffer.from(await (await caller.request("GET", part.url)).arrayBuffer())).toEqual(PNG);
    await expect((await server.as({ agent: "other" })).request("GET", part.url)).rejects.toMatchObject({ status: 404 });
  });

  test.each([
    ["labelled with another type", "/a.png", "text/html", {}, "text/html"],
    ["served with another type", "/a.html", "image/png", {}, "was refused"],
    ["too large", "/a.png", "image/png", { files: { fetchBytes: 8 } }, "files.fetchBytes"],
  ])("fails the task when it is %s", async (_, path, type, keys, words) => {
    const { upstream, give } = await serving(keys);
    const { status, artifacts } = await give(path, type);
    expect([status.state, artifacts, textOf(status.message)]).toEqual([
      "TASK_STATE_FAILED",
      undefined,
      expect.stringContaining(words),
    ]);
    expect(JSON.stringify(status)).not.toContain(new URL(upstream.url).host);
  });

  test("cannot be named by a caller, and one that is elsewhere is passed on unread", async () => {
    const { upstream, caller, give } = await serving();
    const named = await caller.send({
      parts: [{ text: "hi" }, { url: `${upstream.url}/a.png`, mediaType: "text/plain" }],
    });
    expect([endOf(named), upstream.requests]).toEqual([["FAILED", "failed_before_effect"], []]);
    const elsewhere = await loopback((_, response) => response.end());
    expect((await give(`${elsewhere.url}/b.png`)).artifacts[0].parts[0].url).toBe(`${elsewhere.url}/b.png`);
    expect(elsewhere.seen.requests).toBe(0);
  });
});

describe("the outcome of a message to an agent that writes", () => {
  /** An agent whose every answer is made by hand. */
  async function scripted(answer) {
    const methods = [];
    const agent = await loopback(async (request, response) => {
      const supportedInterfaces = [{ url: `${agent.url}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }];
      if (request.method === "GET") return response.end(JSON.stringify({ ...CARD, supportedInterfaces }));
      const { id, method } = await json(request);
      methods.push(method);
      const reply = (body) =>
        response
          .writeHead(200, { "content-type": "application/json" })
          .end(JSON.stringify({ jsonrpc: "2.0", id, ...body }));
      answer({ method, reply, response });
    });
    const peers = { desk: { url: agent.url, effect: "write", unsigned: true } };
    const server = await host(NO_AGENTS, { peers, gateway: { desk: {} } });
    return { agent, methods, server, caller: await server.as() };
  }
  const error = (code) => ({ error: { code, message: "at 10.1.2.3" } });
  const working = { result: { task: { id: "t", contextId: "c", status: { state: "TASK_STATE_WORKING" } } } };

  test.each([
    ["hangs up", "unknown", ({ response }) => response.destroy()],
    ["has an internal error", "unknown", ({ reply }) => reply(error(-32603))],
    ["answers with nonsense", "unknown", ({ reply }) => reply({ result: { task: 7 } })],
    ["loses the task", "unknown", ({ method, reply }) => reply(method.startsWith("Send") ? working : error(-32001))],
    ["refuses it", "failed_before_effect", ({ reply }) => reply(error(-32004))],
  ])("when that %s is %s, and the message is not sent again", async (_, outcome, answer) => {
    const { methods, caller } = await scripted(answer);
    const task = await caller.send();
    expect([endOf(task), methods.filter((method) => method.startsWith("Send")).length]).toEqual([
      ["FAILED", outcome],
      1,
    ]);
    expect(JSON.stringify(task)).not.toMatch(/10\.1\.2\.3|127\.0\.0\.1/);
  });

  test("when that is down is failed_before_effect, and the gateway still starts", async () => {
    const { agent, server, caller } = await scripted(() => {});
    await agent.stop();
    await server.restart();
    const task = await caller.send();
    expect([endOf(task), textOf(task.status.message)]).toEqual([
      ["FAILED", "failed_before_effect"],
      expect.stringContaining("could not be reached"),
    ]);
  });

  test("is a guarded Legate's own", async () => {
    const broken = skill({
      description: "Fails",
      effect: "write",
      resumable: true,
      run: () => Promise.reject(new Error("no")),
    });
    const inner = await host({ broken });
    const peers = {
      desk: { url: inner.url, effect: "write", unsigned: true, auth: { bearer: await inner.issuer.token() } },
    };
    const caller = await (await host(NO_AGENTS, { peers, gateway: { desk: {} } })).as();
    expect(endOf(await caller.send())).toEqual(["FAILED", "failed_before_effect"]);
  });
});

test.each([
  [{ gateway: { other: {} } }, 'gateway.other: cannot be served. There is no peer "other"'],
  [{ peer: { skills: ["look"] } }, "obeysSkillId"],
  [{ entry: { skills: { look: {} } } }, "obeysSkillId"],
  [{ entry: { obeysSkillId: true, skills: { lok: {} } } }, 'no skill "lok"'],
  [{ entry: { obeysSkillId: true, skills: { look: { effect: "write" } } } }, "higher effect"],
  [{ effect: "write", entry: { deduplicate: false } }, "deduplicate"],
  [{ entry: { scope: ["a"] } }, "scope"],
])("%j stops the start", async (options, words) => {
  await expect(guarded(options)).rejects.toThrow(words);
});
