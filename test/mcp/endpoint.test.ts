import { skill } from "legate";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { approve, mcpClient } from "../support/mcp.js";
import { host, latch } from "../support/server.js";

const reading = (members) => skill({ description: "Reads", effect: "read", ...members });
const SKILLS = {
  add: reading({ scopes: ["sums"], input: z.object({ a: z.int(), b: z.int() }), run: ({ a, b }) => ({ sum: a + b }) }),
  shout: reading({ reply: (text) => text.toUpperCase() }),
  count: reading({ input: z.array(z.string()), run: (list) => list.length }),
  greet: reading({ run: async (_, task) => `Hello ${await task.ask("name", "Who are you?")}` }),
  wipe: skill({ description: "Wipes", effect: "destructive", scopes: ["wipe"], run: () => "wiped" }),
};

async function offering(skills = SKILLS, { mcp = {}, ...keys } = {}) {
  const server = await host(skills, { mcp: { endpoint: true, ...mcp }, ...keys });
  async function as(claims = {}, mode = undefined) {
    const client = await mcpClient(server.url, (await server.as(claims)).token, mode);
    return {
      list: async () => (await client.listTools()).tools,
      call: (name, args, key = undefined) =>
        client.callTool({ name, arguments: args, _meta: { "legate/idempotencyKey": key } }),
    };
  }
  return { server, as };
}

const names = (tools) => tools.map(({ name }) => name);

describe.each(["auto", "legacy"])("the official client, negotiating as %s,", (mode) => {
  it("lists only the skills that its caller may use, and calls one", async () => {
    const rules = [{ name: "quiet", when: 'skill == "shout" && caller.agent == "clerk"', verdict: "deny" }];
    const { as } = await offering(SKILLS, { policy: { rules } });
    const clerk = await as({ agent: "clerk", scope: "sums" }, mode);
    const tools = await clerk.list();
    expect(names(tools)).toEqual(["add", "count", "greet", "legate_task"]);
    expect(names(await (await as({ scope: "wipe" }, mode)).list())).toEqual([
      "shout",
      "count",
      "greet",
      "wipe",
      "legate_task",
    ]);
    expect(tools[0]).toMatchObject({ inputSchema: { required: ["a", "b"] }, annotations: { readOnlyHint: true } });
    expect(await clerk.call("add", { a: 1, b: 2 })).toMatchObject({
      isError: false,
      content: [{ type: "text", text: '{"sum":3}' }],
      structuredContent: { state: "completed", artifacts: { result: { sum: 3 } } },
    });
  });
});

describe("the MCP endpoint", () => {
  it("is off unless asked for, and needs a credential", async () => {
    const post = (caller) => caller.call("POST", "/mcp", { jsonrpc: "2.0", id: 1, method: "tools/list" });
    await expect(post(await (await host(SKILLS)).as())).rejects.toMatchObject({ status: 404 });
    await expect(mcpClient((await offering()).server.url, undefined, "legacy")).rejects.toMatchObject({ status: 401 });
  });

  it("takes an input that is not an object as the member input", async () => {
    const { call } = await (await offering()).as();
    expect((await call("shout", { input: "hi" })).content).toEqual([{ type: "text", text: "HI" }]);
    expect((await call("count", { input: ["a", "b"] })).structuredContent.artifacts.result).toBe(2);
    expect((await call("shout", {})).content[0].text).toBe("input must be a string");
  });

  it("refuses as the gate does, and the audit log has it", async () => {
    const { server, as } = await offering(SKILLS, { quotas: { skills: { add: { rate: 1, per: "1h" } } } });
    const { call } = await as({ scope: "sums" });
    const refusal = async (...args) => (await call(...args)).structuredContent.code;
    await expect(call("wipe", { input: "all" })).rejects.toMatchObject({ requiredScope: "wipe" });
    expect(await refusal("add", { a: "one" })).toBe("INVALID_PARAMS");
    expect(await refusal("legate_task", { id: "x" })).toBe("INVALID_PARAMS");
    const { taskId } = (await call("add", { a: 1, b: 1 })).structuredContent;
    expect(await refusal("add", { a: 1, b: 1 })).toBe("RATE_LIMITED");
    await expect(call("other", {})).rejects.toThrow("no tool of that name");

    const admin = await server.as({ agent: "admin", scope: "legate.admin" });
    await vi.waitFor(async () => {
      const audit = await (await admin.request("GET", "/_legate/audit")).text();
      expect(audit).toContain(taskId);
      expect(audit).toContain("PERMISSION_DENIED");
    }, 5000);
  });

  it("passes a question on, and takes the answer or a cancel from the task's owner alone", async () => {
    const { as } = await offering();
    const [owner, other] = [await as(), await as({ agent: "other" })];
    const { isError, content, structuredContent } = await owner.call("greet", { input: "" });
    const { taskId } = structuredContent;
    expect([isError, structuredContent.state]).toEqual([false, "input_required"]);
    expect(content[0].text).toMatch(new RegExp(`Who are you.*legate_task.*${taskId}`, "s"));
    expect((await other.call("legate_task", { taskId, answer: "Eve" })).structuredContent.code).toBe("TASK_NOT_FOUND");
    expect((await owner.call("legate_task", { taskId, answer: "Ada" })).content[0].text).toBe("Hello Ada");

    const second = (await owner.call("greet", { input: "" })).structuredContent;
    const canceled = await owner.call("legate_task", { taskId: second.taskId, cancel: true });
    expect(canceled).toMatchObject({ isError: true, structuredContent: { outcome: "canceled" } });
  });

  it("waits for an approval that its caller cannot give", async () => {
    const { server, as } = await offering();
    const { call } = await as({ scope: "wipe" });
    const { taskId, state, approval } = (await call("wipe", { input: "all" })).structuredContent;
    expect(state).toBe("auth_required");
    expect((await call("legate_task", { taskId, answer: "approved" })).structuredContent.state).not.toBe("completed");
    const following = call("legate_task", { taskId });
    await approve(server, approval.id);
    expect((await following).content).toEqual([{ type: "text", text: "wiped" }]);
  });

  it("gives the id of a task that outlasts the wait, and runs it once for one key", async () => {
    const release = latch();
    const run = vi.fn(() => release.then(() => "done"));
    const { as } = await offering(
      { slow: skill({ description: "Slow", effect: "write", run }) },
      { mcp: { wait: 50 } },
    );
    const { call } = await as();
    const { taskId, state } = (await call("slow", { input: "a" }, "key")).structuredContent;
    expect(state).toMatch(/submitted|working/);
    expect((await call("legate_task", { taskId })).structuredContent.state).toMatch(/submitted|working/);
    expect((await call("slow", { input: "b" }, "key")).content[0].text).toContain("already used");
    release.open();
    await vi.waitFor(async () => {
      expect((await call("slow", { input: "a" }, "key")).structuredContent).toMatchObject({
        taskId,
        state: "completed",
      });
    }, 5000);
    expect(run).toHaveBeenCalledOnce();
  });

  it("holds no stream open, and takes no batch", async () => {
    const { server } = await offering();
    const caller = await server.as();
    const client = await mcpClient(server.url, caller.token);
    await expect(client.listen({ toolsListChanged: true })).rejects.toThrow("Subscription limit");
    await expect(caller.call("POST", "/mcp", [])).rejects.toThrow("not a batch");
    const get = await fetch(`${server.url}/mcp`, { headers: { authorization: `Bearer ${caller.token}` } });
    expect(get.status).toBe(405);
  });
});
