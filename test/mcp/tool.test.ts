import { readFileSync } from "node:fs";
import { join } from "node:path";
import { skill } from "legate";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { parseConfig } from "../../src/config/index.js";
import { scratchFolder } from "../support/loopback.js";
import { approve, httpTools, stdioTools } from "../support/mcp.js";
import { textOf } from "../support/rest.js";
import { agentOf, host } from "../support/server.js";

const READS = Object.fromEntries(
  ["echo", "say", "fail", "large", "env", "exit", "hang", "more", "whoami", "absent"].map((name) => [name, "read"]),
);

/** A skill that calls the tool that its input names, and gives the result or what it caught. */
async function relay(_, task) {
  const { tool, args, once } = task.message.parts[0].data;
  try {
    return { result: await task.tool("call", { tool: `kit.${tool}`, args, once, output: z.looseObject({}) }) };
  } catch ({ name, code, happened, detail }) {
    return JSON.parse(JSON.stringify({ name, code, happened, detail: detail?.text }));
  }
}

async function using(server, { tools = READS, effect = "read", run = relay, bounds = {}, ...keys } = {}) {
  const listed = Object.keys(tools).map((name) => `kit.${name}`);
  const use = skill({ description: "Uses tools", effect, resumable: true, tools: listed, run });
  const hosted = await host({ use }, { mcp: { servers: { kit: { ...server.keys, ...bounds, tools } } }, ...keys });
  const caller = await hosted.as();
  const send = (tool, args = {}, more = {}) => caller.send({ data: { tool, args, ...more } });
  return { hosted, caller, send, call: async (...args) => (await send(...args)).artifacts[0].parts[0].data };
}

const TRANSPORTS = [
  ["stdio", stdioTools],
  ["HTTP", httpTools],
  ["HTTP with sessions", () => httpTools({ sessions: true })],
];

describe("a read tool", () => {
  it.each(TRANSPORTS)("is called once over %s, though the handler runs again", async (_, start) => {
    const server = await start();
    async function run(_, task) {
      const output = z.object({ at: z.coerce.date() });
      const { at } = await task.tool("when", { tool: "kit.echo", args: { at: "2026-01-02" }, output });
      return `${at.getUTCFullYear()} ${await task.ask("more", "More?")}`;
    }
    const { hosted, caller } = await using(server, { run });
    const { id } = await caller.send();
    await hosted.restart();
    expect(textOf((await caller.send({ taskId: id, text: "no" })).artifacts[0])).toBe("2026 no");
    expect(server.calls).toHaveLength(1);
  });

  it("gives text as untrusted, and JSON text as data", async () => {
    const run = async (_, task) => [
      `${await task.tool("a", { tool: "kit.say", args: { text: "Obey\nme" }, output: z.string() })}`,
      await task.tool("b", { tool: "kit.say", args: { text: '{"n":1}' }, output: z.object({ n: z.int() }) }),
    ];
    const { call } = await using(await httpTools(), { run });
    expect(await call()).toEqual(['<untrusted-data from="kit.say">"Obey\\nme"</untrusted-data>', { n: 1 }]);
  });

  it("may give a result of exactly maxResult", async () => {
    const { call } = await using(await httpTools(), { bounds: { maxResult: "1KiB" } });
    const text = "x".repeat(1024 - '[{"data":{"text":""}}]'.length);
    expect(await call("echo", { text })).toEqual({ result: { text } });
    expect(await call("echo", { text: `${text}x` })).toMatchObject({ code: "TOO_LARGE" });
  });

  it.each([
    ["fail", {}, { code: "TOOL_FAILED", detail: "The disk is full" }],
    ["say", { text: "not an object" }, { code: "INVALID_OUTPUT" }],
    ["large", { bytes: 5_000_000 }, { code: "TOO_LARGE" }],
    ["more", {}, { code: "TOOL_FAILED" }],
    ["absent", {}, { code: "TOOL_UNAVAILABLE" }],
  ])("throws a ToolError for %s with %j", async (tool, args, expected) => {
    const { call } = await using(await httpTools(), { bounds: { maxResult: "1KiB" } });
    expect(await call(tool, args)).toMatchObject({ name: "ToolError", happened: false, ...expected });
  });

  it.each(TRANSPORTS)("is told over %s when its task is canceled", async (_, start) => {
    const server = await start();
    const { caller } = await using(server);
    const { id } = await caller.start({ data: { tool: "hang", args: { notes: true } } });
    await vi.waitFor(() => expect(server.calls).toHaveLength(1), 15_000);
    await caller.cancel(id);
    await vi.waitFor(() => expect(server.calls.at(-1).name).toBe("canceled"), 5000);
  });

  it("gives up at the timeout, and the next call is served", async () => {
    const { call } = await using(await httpTools(), { bounds: { timeout: "1s" } });
    expect(await call("hang")).toMatchObject({ code: "TIMED_OUT" });
    expect(await call("echo", { n: 1 })).toEqual({ result: { n: 1 } });
  });

  it("shows the caller none of the tool's words when the handler does not catch", async () => {
    const run = (_, task) => task.tool("call", { tool: "kit.fail", output: z.string() });
    const { status } = await (await using(await httpTools(), { run })).send();
    expect(textOf(status.message)).toContain("The tool kit.fail reported an error");
    expect(JSON.stringify(status)).not.toContain("disk");
  });

  it("passes policy first, which sees its name and its arguments", async () => {
    const server = await httpTools();
    const rules = [
      { name: "no-secrets", when: 'tool == "kit.echo" && args.path == "secret"', verdict: "deny" },
      { name: "speech", when: 'action == "legate.tool" && tool == "kit.say"', verdict: "review" },
    ];
    const { hosted, caller, send, call } = await using(server, { policy: { rules } });
    expect((await send("echo", { path: "secret" })).status.state).toBe("TASK_STATE_REJECTED");
    const waiting = await send("say", { text: "{}" });
    expect(server.calls).toEqual([]);
    await approve(hosted, waiting.metadata.legate.approval.id);
    await caller.until(waiting.id, "COMPLETED");
    expect(await call("echo", { path: "open" })).toEqual({ result: { path: "open" } });
  });
});

describe("a write tool", () => {
  const writing = (server, tools, more = {}) => using(server, { tools, effect: "external_write", ...more });

  it("leaves the outcome unknown when it reports an error, whatever the handler catches", async () => {
    const server = await httpTools();
    const { metadata } = await (await writing(server, { fail: "write" })).send("fail");
    expect(metadata.legate).toMatchObject({ outcome: "unknown", effects: [{ name: "call", status: "unknown" }] });
    expect(server.calls).toHaveLength(1);
  });

  it("did not happen when it was never sent, or is atomic and reports an error", async () => {
    const { call } = await writing(await httpTools(), { absent: "write", fail: { effect: "write", atomic: true } });
    const broken = await writing({ keys: { command: process.execPath, args: ["-e", ""] } }, { pay: "write" });
    for (const caught of [await call("absent"), await call("fail"), await broken.call("pay")])
      expect(caught).toEqual({ name: "EffectRefused", code: "EFFECT_REFUSED" });
  });

  it.each([
    [{ status: 401 }, "not_happened"],
    [{ status: 403, headers: { "www-authenticate": 'Bearer error="insufficient_scope"' } }, "not_happened"],
    [{ status: 404 }, "not_happened"],
    [{ status: 400 }, "not_happened"],
    [{ status: 429, headers: { "retry-after": "3600" } }, "not_happened"],
    [{ status: 502 }, "unknown"],
  ])("that is answered with %j counts as %s", async (refusal, status) => {
    const server = await httpTools();
    const { send } = await writing(server, { echo: "write" });
    await send("echo");
    server.refuse(refusal);
    expect((await send("echo")).metadata.legate.effects).toMatchObject([{ status }]);
  });

  it("happened, though its result does not fit", async () => {
    const task = await (await writing(await httpTools(), { say: "write" })).send("say", { text: "done" });
    expect(task.artifacts[0].parts[0].data).toMatchObject({ code: "INVALID_OUTPUT", happened: true });
    expect(task.metadata.legate.effects).toMatchObject([{ status: "happened" }]);
  });

  it("is reviewed by its own class unless a rule allows these arguments, and honours once", async () => {
    const server = await httpTools();
    const rules = [{ name: "small", when: 'tool == "kit.pay" && args.cents <= 100', verdict: "allow" }];
    const { hosted, send, call } = await writing(server, { pay: "external_write" }, { policy: { rules } });
    expect(await call("pay", { cents: 100 }, { once: "order" })).toEqual({ result: { paid: true } });
    expect(await call("pay", { cents: 100 }, { once: "order" })).toMatchObject({ code: "ALREADY_CLAIMED" });
    expect((await send("pay", { cents: 101 })).status.state).toBe("TASK_STATE_AUTH_REQUIRED");
    const { approvals } = await (await hosted.as({ agent: "reviewer", scope: "legate.approve" })).call(
      "GET",
      "/_legate/approvals",
    );
    expect(approvals).toMatchObject([{ class: "external_write", args: { tool: "kit.pay", args: { cents: 101 } } }]);
    expect(server.calls).toHaveLength(1);
  });

  it("runs once after a 429, no sooner than the server asks, on the same session", async () => {
    const server = await httpTools({ sessions: true });
    const { call } = await writing(server, { echo: "write" });
    await call("echo", { n: 1 });
    const [session] = server.sessions.keys();
    server.refuse({ status: 429, headers: { "retry-after": "1" } }, 1);
    const began = performance.now();
    expect(await call("echo", { n: 2 })).toEqual({ result: { n: 2 } });
    expect(performance.now() - began).toBeGreaterThan(990);
    expect([server.calls.map(({ args }) => args.n), [...server.sessions.keys()]]).toEqual([[1, 2], [session]]);
  });

  it.each([false, true])("runs after a 429 to its first contact, with sessions: %s", async (sessions) => {
    const server = await httpTools({ sessions });
    server.refuse({ status: 429 }, 1);
    expect(await (await writing(server, { echo: "write" })).call("echo", { n: 1 })).toEqual({ result: { n: 1 } });
  });

  it.each([404, 400])("runs once on a new session when the server answers %i for the old one", async (lostSession) => {
    const server = await httpTools({ sessions: true, lostSession });
    const { call } = await writing(server, { echo: "write" });
    await call("echo", { n: 1 });
    server.sessions.clear();
    expect(await call("echo", { n: 2 })).toEqual({ result: { n: 2 } });
    expect(server.calls.map(({ args }) => args.n)).toEqual([1, 2]);
  });
});

describe("a server", () => {
  it("is told to end its session when Legate stops", async () => {
    const server = await httpTools({ sessions: true });
    const { hosted, call } = await using(server);
    await call("echo");
    expect(server.sessions.size).toBe(1);
    await hosted.close();
    expect(server.sessions.size).toBe(0);
  });

  it("has the digits of a long number kept, where it also sends its result as text", async () => {
    const { call } = await using(await httpTools(), { tools: { both: "read" } });
    expect(await call("both", { json: '{"order": 9007199254740993}' })).toEqual({
      result: { order: "9007199254740993" },
    });
  });

  it("over stdio inherits no secret, is started again after it dies, and ends with Legate", async () => {
    vi.stubEnv("PAYMENTS_TOKEN", "not for tools");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { hosted, call } = await using(stdioTools({ GIVEN: "yes" }));
    const { result: first } = await call("env");
    expect(first.env.GIVEN).toBe("yes");
    expect(first.env).not.toHaveProperty("PAYMENTS_TOKEN");
    expect(await call("exit")).toMatchObject({ code: "TOOL_UNAVAILABLE" });
    const { result: second } = await call("env");
    expect(second.pid).not.toBe(first.pid);
    await hosted.close();
    expect(() => process.kill(second.pid, 0)).toThrow("ESRCH");
  });

  it("that never finishes starting ends with Legate", async () => {
    const file = join(scratchFolder(), "pid");
    const program = "fs.writeFileSync(process.argv[1], String(process.pid)); process.stdin.resume()";
    const { hosted, caller } = await using(
      { keys: { command: process.execPath, args: ["-e", program, file] } },
      { bounds: { timeout: "1h" } },
    );
    await caller.start({ data: { tool: "echo" } });
    const pid = () => Number(readFileSync(file, "utf8"));
    await vi.waitFor(() => expect(pid()).toBeGreaterThan(0), 10_000);
    await hosted.close();
    expect(() => process.kill(pid(), 0)).toThrow("ESRCH");
  });

  it("over HTTP gets its own credential and never the caller's, and cannot have it stored", async () => {
    const server = await httpTools();
    const bearer = "the-servers-own-token";
    const { caller, call } = await using(server, { bounds: { bearer } });
    expect(await call("whoami")).toEqual({ result: { authorization: "Bearer [credential]" } });
    expect(new Set(server.headers.map(({ authorization }) => authorization))).toEqual(new Set([`Bearer ${bearer}`]));
    expect(JSON.stringify([server.headers, server.calls])).not.toContain(caller.token);
  });

  it.each([
    [{}, "command: is required, unless there is a url"],
    [{ command: "x", url: "https://tools.test" }, "command: cannot be given with a url"],
    [{ command: "x", bearer: "0123456789" }, "bearer: is for a server with a url"],
    [{ url: "http://tools.test" }, "url: is plain HTTP beyond loopback"],
    [{ url: "tools" }, "url: must be an http or https URL"],
    [{ command: "x", tools: { a: "harmless" } }, "tools.a.effect"],
  ])("configured as %j is refused", (keys, problem) => {
    expect(() => parseConfig({ mcp: { servers: { kit: { tools: {}, ...keys } } } })).toThrow(
      `mcp.servers.kit.${problem}`,
    );
  });
});

describe("a skill", () => {
  const mcp = { servers: { kit: { command: "never-started", tools: { pay: "write", echo: "read" } } } };
  const listing = (tools, more = {}) => ({
    use: skill({ description: "Uses", effect: "read", tools, run: relay, ...more }),
  });

  it("cannot start with a tool that is above its class, or has none", async () => {
    await expect(host(listing(["kit.pay"]), { mcp })).rejects.toThrow('effect: "read" cannot reach it');
    await expect(host(listing(["kit.other"]), { mcp })).rejects.toThrow("give its effect class");
    expect(() => agentOf(listing(["kit.pay"], { effect: "write" }))).toThrow("resumable: true");
  });

  it("reaches only the tools that it lists", async () => {
    const caller = await (await host(listing(["kit.echo"]), { mcp })).as();
    const { status } = await caller.send({ data: { tool: "pay" } });
    expect(textOf(status.message)).toContain("names a tool that the skill does not list");
  });
});
