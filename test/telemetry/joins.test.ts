import { skill } from "legate";
import { connect } from "legate/client";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { createAgents } from "../../examples/chain/agents.js";
import { signIn, trustedBy } from "../../examples/chain/login.js";
import { loopback } from "../support/loopback.js";
import { mcpClient } from "../support/mcp.js";
import { spawnServer } from "../support/process.js";
import { restCaller, textOf } from "../support/rest.js";
import { host } from "../support/server.js";
import { STORES } from "../support/stores.js";
import { guarded } from "../support/upstream.js";
import { CALLER, names, receiver, TRACE, traced, traceparent } from "./support.js";

const echo = skill({ description: "Echo", effect: "read", input: z.object({ word: z.string() }), run: (data) => data });

test("one trace covers a chain of three agents", async () => {
  const collector = await receiver();
  const agents = createAgents(() => {});
  const order = Object.keys(agents);
  const ports = await Promise.all(order.map(() => loopback(() => {})));
  const servers = [];
  for (const [index, name] of order.entries()) {
    const [before, next] = [ports[index - 1], ports[index + 1]];
    const minter = before && { issuer: before.url, audience: name, tenantClaim: "tenant", tenants: ["acme"] };
    const audience = order[index + 1];
    const peer = { url: next?.url, effect: "read", keys: `${next?.url}/.well-known/jwks.json` };
    await ports[index].stop();
    servers.push(
      await host(agents[name], {
        listen: ports[index].port,
        auth: { issuers: [minter ?? trustedBy(name)] },
        peers: next ? { [audience]: { ...peer, auth: { mint: { audience } } } } : {},
        telemetry: collector.telemetry({ service: name }),
      }),
    );
  }
  const scopes = ["support.ask", "orders.read", "fraud.score"];
  const token = await signIn({ user: "alice", client: "web-app", audience: "support", scopes });
  const task = await restCaller(() => ports[0].url, token).send({ data: { orderId: "A-1001" } });
  expect(textOf(task.artifacts[0])).toBe("Order A-1001 can be refunded.");
  for (const server of servers) await server.close();

  const line = collector.ancestry(collector.named("run score")[0]);
  expect(line.map(({ service, name }) => `${service}: ${name}`)).toEqual([
    "support: SendMessage",
    "support: run advise",
    'support: task.delegate("check")',
    "orders: SendMessage",
    "orders: run check",
    'orders: task.delegate("screen")',
    "fraud: SendMessage",
    "fraud: run score",
  ]);
  expect(line[1].attributes).toMatchObject({ "legate.task.id": task.id, "legate.task.outcome": "completed" });
  expect(line[2]).toMatchObject({ kind: 3, attributes: { "legate.peer": "orders" } });
  for (const span of collector.spans) expect(collector.ancestry(span)[0]).toBe(line[0]);
  expect(new Set(collector.spans.map(({ traceId }) => traceId)).size).toBe(1);
});

describe.each(STORES)("on %s", (kind) => {
  test("a task resumes in its first request's trace after a restart, and a replay makes no span", async () => {
    const collector = await receiver();
    const run = async (_, task) => {
      await task.step("before", () => 1);
      await task.ask("name", "Who?");
      await task.step("after", () => 2);
    };
    const ask = skill({ description: "Ask", effect: "read", run });
    const server = await host({ ask }, { kind, telemetry: collector.telemetry() });
    const caller = await server.as();
    const { id } = await caller.send("hi", { headers: { traceparent, tracestate: "shop=7" } });
    await server.restart();
    await caller.send({ taskId: id, text: "Ada" });
    await server.close();

    const [first, answer] = collector.named("SendMessage");
    const runs = collector.named("run ask");
    expect(first).toMatchObject({ traceId: TRACE, parentSpanId: CALLER, kind: 2 });
    const joined = { traceId: TRACE, parentSpanId: first.spanId, traceState: "shop=7" };
    expect(runs).toMatchObject([joined, joined]);
    expect(runs.map(({ attributes }) => attributes["legate.task.state"])).toEqual([
      "TASK_STATE_INPUT_REQUIRED",
      "TASK_STATE_COMPLETED",
    ]);
    expect(collector.named('task.step("before")')).toMatchObject([{ parentSpanId: runs[0].spanId }]);
    expect(collector.named('task.step("after")')).toMatchObject([{ parentSpanId: runs[1].spanId }]);
    expect(answer.traceId).not.toBe(TRACE);
    expect(answer.attributes["legate.task.id"]).toBe(id);
  });
});

test("the trace outlives a killed process, and a handler's own spans are exported under its step", async () => {
  const collector = await receiver();
  const server = await spawnServer(new URL("agent.js", import.meta.url), { telemetry: collector.telemetry() });
  const caller = await server.as();
  const { id } = await caller.send("hi", traced);
  await server.restart("SIGKILL");
  await caller.send({ taskId: id, text: "Ada" });
  await server.kill("SIGTERM");
  const line = collector.ancestry(collector.named("query")[0]).slice(-3);
  expect(names(line)).toEqual(["run greet", 'task.step("look up")', "query"]);
  expect(line.map(({ traceId }) => traceId)).toEqual([TRACE, TRACE, TRACE]);
});

test("the gateway passes the trace on to the agent that it guards, and no baggage", async () => {
  const collector = await receiver();
  const { upstream, server, caller } = await guarded({ telemetry: collector.telemetry() });
  await caller.send("hi", { headers: { traceparent, baggage: "user=ada" } });
  await server.close();
  const headers = upstream.headers.at(-1);
  const [, traceId, spanId] = headers.traceparent.split("-");
  expect([traceId, headers.baggage]).toEqual([TRACE, undefined]);
  const line = collector.ancestry(collector.spans.find((span) => span.spanId === spanId));
  expect(line.slice(0, 2)).toMatchObject([{ name: "SendMessage", parentSpanId: CALLER }, { name: "run desk" }]);
});

describe("MCP", () => {
  test("joins a caller's trace from _meta", async () => {
    const collector = await receiver();
    const server = await host({ echo }, { mcp: { endpoint: true }, telemetry: collector.telemetry() });
    const client = await mcpClient(server.url, await server.issuer.token());
    await client.callTool({ name: "echo", arguments: { word: "hi" }, _meta: { traceparent } });
    await server.close();
    expect(collector.ancestry(collector.named("run echo")[0])).toMatchObject([
      { traceId: TRACE, parentSpanId: CALLER, attributes: { "legate.binding": "MCP" } },
      { traceId: TRACE },
    ]);
  });

  test("carries the trace to a tool's server", async () => {
    const collector = await receiver();
    const tools = await host({ echo }, { mcp: { endpoint: true }, telemetry: collector.telemetry() });
    const kit = { url: `${tools.url}/mcp`, bearer: await tools.issuer.token(), tools: { echo: "read" } };
    const run = (word, task) => task.tool("say", { tool: "kit.echo", args: { word }, output: z.unknown() });
    const use = skill({ description: "Use", effect: "read", tools: ["kit.echo"], run });
    const server = await host({ use }, { mcp: { servers: { kit } }, telemetry: collector.telemetry() });
    await (await server.as()).send("hi");
    await Promise.all([server.close(), tools.close()]);
    expect(names(collector.ancestry(collector.named("run echo")[0]))).toEqual([
      "SendMessage",
      "run use",
      'task.tool("say")',
      "tools/call kit.echo",
      "SendMessage",
      "run echo",
    ]);
  });
});

test.each(["JSONRPC", "HTTP+JSON", "GRPC"])("a caller's trace is joined over %s", async (binding) => {
  const collector = await receiver();
  const server = await host({ echo }, { grpc: 0, telemetry: collector.telemetry() });
  const client = await connect(server.url, { token: await server.issuer.token(), bindings: [binding], ...traced });
  await client.send({ data: { word: "hi" } });
  await client.close();
  await server.close();
  const [request] = collector.ancestry(collector.named("run echo")[0]);
  expect(request).toMatchObject({ traceId: TRACE, parentSpanId: CALLER, attributes: { "legate.binding": binding } });
});

test("tasks that share commits and wait for room each stay in their own trace", async () => {
  const collector = await receiver();
  const work = skill({ description: "Work", effect: "read", run: (text, task) => task.step(text, () => 1) });
  const server = await host({ work }, { limits: { running: 3 }, telemetry: collector.telemetry() });
  const caller = await server.as();
  const ids = Array.from({ length: 20 }, (_, index) => String(index + 1).padStart(32, "0"));
  await Promise.all(ids.map((id) => caller.send(id, { headers: { traceparent: `00-${id}-${CALLER}-01` } })));
  await server.close();
  expect(ids.map((id) => collector.named(`task.step("${id}")`)[0].traceId)).toEqual(ids);
});

test("requests that bring no trace each start their own, though they share a connection", async () => {
  const collector = await receiver();
  const server = await host({ echo }, { telemetry: collector.telemetry() });
  const caller = await server.as();
  for (const options of [traced, {}, {}]) await caller.send({ data: { word: "hi" } }, options);
  await server.close();
  const requests = collector.named("SendMessage");
  expect(requests.map(({ parentSpanId }) => parentSpanId)).toEqual([CALLER, undefined, undefined]);
  expect(new Set(requests.map(({ traceId }) => traceId)).size).toBe(3);
});
