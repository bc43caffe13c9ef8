import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serve } from "@hono/node-server";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";
import { toolServer } from "../mcp/tools.js";
import { scratchFolder } from "./loopback.js";

/** The test tools as a program: the keys that configure it, and the calls that it has had. */
export function stdioTools(env = {}) {
  const file = join(scratchFolder(), "calls.jsonl");
  writeFileSync(file, "");
  return {
    keys: {
      command: process.execPath,
      args: [fileURLToPath(new URL("../mcp/tools.js", import.meta.url))],
      env: { CALLS: file, ...env },
    },
    get calls() {
      return readFileSync(file, "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
  };
}

/** The test tools on loopback. With `sessions`, it speaks only the older protocol, which has them. */
export async function httpTools({ sessions = false, lostSession = 404 } = {}) {
  const calls = [];
  const headers = [];
  const open = new Map();
  let refusal: ResponseInit | undefined;
  let refusals = 0;
  const create = () => toolServer((call) => calls.push(call));
  const stateless = createMcpHandler(create).fetch;
  async function stateful(request) {
    const id = request.headers.get("mcp-session-id");
    if (id) return open.get(id)?.handleRequest(request) ?? new Response(null, { status: lostSession });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessionclosed: (id) => void open.delete(id),
      onsessioninitialized: (id) => void open.set(id, transport),
    });
    await create().connect(transport);
    return transport.handleRequest(request);
  }
  const fetch = (request) => {
    headers.push(Object.fromEntries(request.headers));
    if (refusal && refusals-- > 0) return new Response(null, refusal);
    return sessions ? stateful(request) : stateless(request);
  };
  const server = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    keys: { url: `http://127.0.0.1:${server.address().port}/mcp` },
    calls,
    headers,
    sessions: open,
    refuse: (init, times = Number.POSITIVE_INFINITY) => {
      refusal = init;
      refusals = times;
    },
  };
}

/** The official client, on an agent's endpoint. */
export async function mcpClient(url, token, mode = "auto") {
  const client = new Client({ name: "test", version: "1.0.0" }, { versionNegotiation: { mode } });
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));
  onTestFinished(() => client.close());
  return client;
}

export async function approve(server, id) {
  const approver = await server.as({ agent: "reviewer", scope: "legate.approve" });
  await approver.call("POST", `/_legate/approvals/${id}/approve`, {});
}
