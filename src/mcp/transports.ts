import { setTimeout as sleep } from "node:timers/promises";
import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Logger } from "pino";
import { retryAfter } from "../client/http-times.js";
import type { McpServerDefinition } from "../config/mcp.js";
import type { Egress, FetchOptions } from "../egress/index.js";

export interface McpDependencies {
  egress: Egress;
  log: Logger;
}

/** The least size limit for a message, so that the list of tools fits even if `maxResult` is small. */
const MIN_MESSAGE = 4 * 2 ** 20;
const MAX_LOGGED = 4096;

/** HTTP 429. The SDK's own error omits Retry-After. */
export class RateLimited extends Error {
  constructor(readonly retryAfterMs: number) {
    super("The server answered with HTTP 429");
  }
}

export function createTransport(definition: McpServerDefinition, { egress, log }: McpDependencies): Transport {
  const { command = "", args, env, cwd, url, bearer, headers, plaintext, timeout, maxResult } = definition;
  const maxBytes = Math.max(2 * maxResult, MIN_MESSAGE);
  if (url === undefined) {
    // Apart from `env`, the SDK passes on only basic variables such as PATH and HOME.
    const transport = new StdioClientTransport({ command, args, env, cwd, stderr: "pipe", maxBufferSize: maxBytes });
    transport.stderr?.on("data", (bytes: Buffer) => {
      log.info({ stderr: bytes.toString("utf8", 0, MAX_LOGGED) }, "an MCP server wrote to its standard error");
    });
    return transport;
  }
  const outbound = egress.configured(url, { plaintext, timeout, maxBytes });
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers: { ...headers, ...(bearer && { authorization: `Bearer ${bearer}` }) } },
    async fetch(address, init) {
      // Nothing here reads a server's notifications, so their stream is not held open.
      const listens = init?.method === "GET" && !new Headers(init.headers).has("last-event-id");
      if (listens) return new Response(null, { status: 405 });
      const { method, headers, body, signal } = (init ?? {}) as FetchOptions;
      const response = await outbound.fetch(address, { method, headers, body, signal });
      if (response.status !== 429 || method !== "POST") return response;
      await response.body?.cancel();
      throw new RateLimited(retryAfter(Object.fromEntries(response.headers)));
    },
  });
}

const END_SESSION_MS = 1000;

/** Closes a transport. If the server keeps a session, first asks it to end the session, with a short timeout. */
export async function closeTransport(transport: Transport): Promise<void> {
  if (transport instanceof StreamableHTTPClientTransport && transport.sessionId) {
    const ended = transport.terminateSession().catch(() => {});
    await Promise.race([ended, sleep(END_SESSION_MS, undefined, { ref: false })]);
  }
  await transport.close().catch(() => {});
}
