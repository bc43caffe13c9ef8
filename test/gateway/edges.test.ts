/** What the gateway shows of an agent, what it tells it, and what it says when the agent misbehaves. */
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { decodeJwt } from "jose";
import { skill } from "legate";
import { connect } from "legate/client";
import { describe, expect, onTestFinished, test } from "vitest";
import { loopback } from "../support/loopback.js";
import { textOf } from "../support/rest.js";
import { agentOf, host } from "../support/server.js";
import { CARD, endOf, guarded, NO_AGENTS, startUpstream } from "../support/upstream.js";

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
    const server = await host(local, { grpc: 0, peers: { one: peer, two: peer }, gateway: { one: null, two: {} } });
    const caller = await server.as();
    const at = (name, method, path, body?) => caller.call(method, `/agents/${name}${path}`, body);
    const message = { messageId: "m", role: "ROLE_USER", parts: [{ text: "hi" }] };
    expect((await caller.call("GET", "/.well-known/agent-card.json")).name).toBe("local");
    for (const name of ["local", "one", "two"]) {
      const { supportedInterfaces } = await at(name, "GET", "/.well-known/agent-card.json");
      expect(supportedInterfaces[0].url).toBe(`${server.url}/agents/${name}/rpc`);
      expect(supportedInterfaces.some(({ protocolBinding }) => protocolBinding === "GRPC")).toBe(name === "local");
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

describe("the outcome of a message to an agent that writes", () => {
  /** An agent whose every answer is made by hand. */
  async function scripted(answer) {
    const methods = [];
    const agent = await loopback(async (request, response) => {
      const supportedInterfaces = [{ url: `${agent.url}/rpc`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }];
      if (request.url === "/endless") return response.write(Buffer.alloc(4 * 2 ** 20));
      if (request.method === "GET") return response.end(JSON.stringify({ ...CARD, supportedInterfaces }));
      const { id, method } = await json(request);
      methods.push(method);
      const reply = (body) =>
        response
          .writeHead(200, { "content-type": "application/json" })
          .end(JSON.stringify({ jsonrpc: "2.0", id, ...body }));
      answer({ method, reply, response, id, url: agent.url });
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

  const saying = (state, text) => ({
    ...working.result.task,
    status: { state: `TASK_STATE_${state}`, message: { messageId: text, role: "ROLE_AGENT", parts: [{ text }] } },
  });

  test.each([
    ["a refusal", (text) => ({ error: { code: -32602, message: text } })],
    ["a failed task", (text) => ({ result: { task: saying("FAILED", text) } })],
  ])("does not show its address, when that is in %s", async (_, answer) => {
    const { caller } = await scripted(({ reply, url }) => reply(answer(`Bad at ${url}/rpc`)));
    expect(textOf((await caller.send()).status.message)).toContain("Bad at [upstream]/rpc");
  });

  test("is a failure when its status has more than 3 Mi characters", async () => {
    let text = "x".repeat(3 * 2 ** 20 - 100);
    const { caller } = await scripted(({ reply }) => {
      const task = saying("COMPLETED", "Done");
      task.status.message.parts = [{ text }];
      reply({ result: { task } });
    });
    expect(textOf((await caller.send()).status.message)).toHaveLength(text.length);
    text += "x".repeat(101);
    expect(textOf((await caller.send()).status.message)).toContain("More belongs in an artifact");
  });

  test("is a failure as soon as a file in its status is too large for one", async () => {
    const { caller } = await scripted(({ reply, url }) => {
      const task = saying("COMPLETED", "Done");
      task.status.message.parts = [{ url: `${url}/endless`, mediaType: "text/plain" }];
      reply({ result: { task } });
    });
    expect(textOf((await caller.send()).status.message)).toContain("More belongs in an artifact");
  });

  test("is waited for when an answer's stream breaks while the agent still shows its question", async () => {
    const { methods, caller } = await scripted(({ method, reply, response, id }) => {
      const task = methods.length < 6 ? saying("INPUT_REQUIRED", "Pay?") : saying("COMPLETED", "Paid");
      if (method === "GetTask") return reply({ result: task });
      if (methods.length !== 2) return reply({ result: { task } });
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result: { task } })}\n\n`, () =>
        response.socket.end(),
      );
    });
    const done = await caller.send({ taskId: (await caller.send()).id, text: "yes" });
    expect([endOf(done), done.history.map(textOf)]).toEqual([
      ["COMPLETED", "completed"],
      ["hello", "Pay?", "yes"],
    ]);
    expect(methods.filter((method) => method.startsWith("Send"))).toHaveLength(2);
  });

  test("is waited for when the agent is down as its question is answered", async () => {
    const { upstream, server, caller } = await guarded({ effect: "write" });
    const { id } = await caller.send("ask");
    await upstream.stop();
    await server.restart();
    await caller.start({ taskId: id, text: "red" });
    await sleep(3000);
    const back = upstream.app.listen(Number(new URL(upstream.url).port), "127.0.0.1");
    onTestFinished(() => void back.close().closeAllConnections());
    expect(endOf(await caller.until(id, "COMPLETED"))).toEqual(["COMPLETED", "completed"]);
    expect(upstream.requests).toHaveLength(2);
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
