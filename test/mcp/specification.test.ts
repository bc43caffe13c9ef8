/** What MCP's specification requires of a server, beyond what the SDK sees to. */
import { skill } from "legate";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { mcpClient } from "../support/mcp.js";
import { host, latch } from "../support/server.js";

const reading = (members) => skill({ description: "Reads", effect: "read", run: () => "read", ...members });

async function offering(skills, keys = {}) {
  const server = await host(skills, { mcp: { endpoint: true }, ...keys });
  const caller = await server.as({ scopes: ["legate.cancel"] });
  const post = (body, headers = {}) =>
    fetch(`${server.url}/mcp`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${caller.token}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
        ...headers,
      },
      body: typeof body === "string" ? body : JSON.stringify({ jsonrpc: "2.0", id: 1, ...body }),
    });
  return { server, caller, post, connect: (mode?) => mcpClient(server.url, caller.token, mode) };
}

test("a page of an unknown origin gets 403, also where its browser takes it for this server's", async () => {
  const { server, post } = await offering({ look: reading({}) }, { cors: { origins: ["https://app.example.com"] } });
  const from = async (origin, headers = {}) =>
    (await post({ method: "ping" }, { origin, "sec-fetch-site": "same-origin", ...headers })).status;
  expect([await from(server.url), await from("https://app.example.com")]).toEqual([200, 200]);
  expect([await from("http://rebound.test"), await from("http://rebound.test", { authorization: "" })]).toEqual([
    403, 403,
  ]);
});

test("a missing scope gets 403 and its challenge, and a body that is not JSON a parse error", async () => {
  const { post } = await offering({ look: reading({ scopes: ["orders"] }) });
  const { status, headers } = await post({ method: "tools/call", params: { name: "look", arguments: { input: "" } } });
  expect([status, headers.get("www-authenticate")]).toEqual([403, 'Bearer error="insufficient_scope", scope="orders"']);
  const broken = await post("{");
  expect([broken.status, await broken.json()]).toMatchObject([400, { jsonrpc: "2.0", error: { code: -32700 } }]);
});

test("a tool's schema refers to itself where it stands, and asks for no header", async () => {
  const nested = z.array(z.lazy(() => nested));
  const marked = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
  const { connect } = await offering({ nest: reading({ input: nested }), route: reading({ input: marked }) });
  const [nest, route] = (await (await connect()).listTools()).tools;
  expect(nest.inputSchema.properties.input.items).toEqual({ $ref: "#/properties/input" });
  expect(route.inputSchema.properties.region).toEqual({ type: "string" });
});

test("a canceled call cancels a task that only reads and has no key, and no other", async () => {
  const release = latch();
  const run = vi.fn(() => release);
  const { caller, connect } = await offering({ look: reading({ run }), pay: reading({ effect: "write", run }) });
  const [client, older] = [await connect(), await connect("legacy")];
  async function canceled(by, name, _meta = {}) {
    const [stop, before] = [new AbortController(), run.mock.calls.length];
    const call = by.callTool({ name, arguments: { input: "" }, _meta }, { signal: stop.signal });
    await vi.waitFor(() => expect(run).toHaveBeenCalledTimes(before + 1), 5000);
    stop.abort();
    await expect(call).rejects.toThrow();
    return run.mock.lastCall[1].id;
  }
  const kept = [
    await canceled(client, "pay"),
    await canceled(client, "look", { "legate/idempotencyKey": "k" }),
    await canceled(older, "look"),
  ];
  await caller.until(await canceled(client, "look"), "CANCELED");
  release.open();
  for (const id of kept) await caller.until(id, "COMPLETED");
});
