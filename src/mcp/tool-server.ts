import { setTimeout as sleep } from "node:timers/promises";
import { Client, type Tool as Listed, SdkHttpError, type Transport } from "@modelcontextprotocol/client";
import type { McpServerDefinition } from "../config/mcp.js";
import type { ToolContext, ToolReply } from "../engine/ports.js";
import { IDEMPOTENCY_KEY } from "./meta.js";
import { errorToReply, resultToReply, unsent } from "./replies.js";
import { closeTransport, createTransport, type McpDependencies, RateLimited } from "./transports.js";

export interface OutgoingToolCall extends ToolContext {
  name: string;
  args: Record<string, unknown>;
}

interface McpConnection {
  client: Client;
  transport: Transport;
  ready: Promise<unknown>;
  tools: Listed[];
  calls: number;
}

interface ToolAttempt {
  reply: ToolReply;
  /** Set when the server answered 429. */
  retryAfterMs?: number;
  lostSession?: boolean;
}

/** The timeout of the version probe over stdio, which a server of an earlier MCP revision may ignore. */
const PROBE_MS = 5000;

/** The delays before each retry of a call that got 429. A longer Retry-After takes precedence. */
const RATE_LIMIT_PAUSES_MS = [250, 1000, 4000];

/** The client of one MCP server. Calls share one connection, opened on first use and reopened after a failure. */
export class ToolServer {
  private current: McpConnection | undefined;
  private readonly open = new Set<McpConnection>();
  private closed = false;

  constructor(
    private readonly definition: McpServerDefinition,
    private readonly options: McpDependencies & { client: { name: string; version: string } },
  ) {}

  /** Never rejects. Retries only calls that the server refused without running them. */
  async call(call: OutgoingToolCall): Promise<ToolReply> {
    const deadline = performance.now() + this.definition.timeout;
    const pauses = [...RATE_LIMIT_PAUSES_MS];
    for (let renewed = false; ; ) {
      const { reply, retryAfterMs, lostSession } = await this.attempt(call);
      if (lostSession && !renewed) {
        renewed = true;
        continue;
      }
      if (retryAfterMs === undefined) return reply;
      const pause = Math.max(retryAfterMs, pauses.shift() ?? Number.POSITIVE_INFINITY);
      if (performance.now() + pause > deadline) return reply;
      if (!(await sleep(pause, true, { signal: call.signal }).catch(() => false))) return reply;
    }
  }

  private async attempt(call: OutgoingToolCall): Promise<ToolAttempt> {
    if (this.closed) return { reply: unsent("cannot be reached: this server is stopping") };
    this.current ??= this.connect();
    const connection = this.current;
    const { timeout, maxResult } = this.definition;
    const { name, args, key, signal, trace } = call;
    let sent = false;
    connection.calls++;
    try {
      const listed = await this.find(connection, name);
      if (!listed) return { reply: unsent("is not offered by its server") };
      signal.throwIfAborted();
      sent = true;
      const params = { name, arguments: args, _meta: { ...trace, [IDEMPOTENCY_KEY]: key } };
      // The skill's own schema validates the result, so the server's output schema is not compiled.
      const toolDefinition = { ...listed, outputSchema: undefined };
      const result = await connection.client.callTool(params, { signal, timeout, toolDefinition });
      return { reply: resultToReply(result, maxResult) };
    } catch (error) {
      if (signal.aborted) return { reply: sent ? errorToReply(error) : unsent("was not called") };
      // While it connects, the SDK wraps the error in one of its own.
      const limited = [error, (error as Error).cause].find((each) => each instanceof RateLimited);
      if (limited) {
        if (!sent) this.retire(connection);
        return { reply: unsent("was refused by its server, with HTTP 429"), retryAfterMs: limited.retryAfterMs };
      }
      const reply = sent ? errorToReply(error) : unsent("cannot be reached");
      if (reply.failure?.code === "TOOL_FAILED") return { reply };
      // The server may have died, hung or lost the session. Calls in flight on this connection may still finish.
      this.retire(connection);
      this.options.log.warn({ tool: name, problem: this.describe(error) }, "an MCP server failed");
      // MCP says 404 for a session that is gone, and many servers say 400.
      const status = error instanceof SdkHttpError ? error.status : undefined;
      const lostSession = status === 404 || (status === 400 && connection.transport.sessionId !== undefined);
      return { reply, lostSession };
    } finally {
      if (--connection.calls === 0 && connection !== this.current) void this.end(connection);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.open].map((connection) => this.end(connection)));
  }

  private connect(): McpConnection {
    const { definition, options } = this;
    const { timeout, url } = definition;
    const probe = url === undefined ? { timeoutMs: Math.min(timeout, PROBE_MS) } : {};
    const client = new Client(options.client, {
      versionNegotiation: { mode: "auto", probe },
      // Keep each call to one request. With several rounds, a refusal of the last would not prove that nothing ran.
      inputRequired: { autoFulfill: false },
      logger: {},
    });
    const transport = createTransport(definition, options);
    const connection = { client, transport, ready: client.connect(transport, { timeout }), tools: [], calls: 0 };
    client.onerror = (error) => options.log.debug({ problem: this.describe(error) }, "an MCP connection had an error");
    client.onclose = () => {
      this.retire(connection);
      this.open.delete(connection);
    };
    this.open.add(connection);
    return connection;
  }

  /** Refreshes the list if the tool is not in it, since a server may add tools while it runs. */
  private async find(connection: McpConnection, name: string): Promise<Listed | undefined> {
    const known = () => connection.tools.find((tool) => tool.name === name);
    await connection.ready;
    if (!known()) {
      const { timeout } = this.definition;
      const options = { timeout, signal: AbortSignal.timeout(timeout), cacheMode: "refresh" } as const;
      connection.tools = (await connection.client.listTools(undefined, options)).tools;
    }
    return known();
  }

  private retire(connection: McpConnection): void {
    if (this.current === connection) this.current = undefined;
  }

  private async end(connection: McpConnection): Promise<void> {
    // Close the transport directly: the client has none until the version has been negotiated.
    await closeTransport(connection.transport);
    await connection.ready.catch(() => {});
    this.open.delete(connection);
  }

  /** Returns an error's text with credentials redacted, since a server's response can quote the request. */
  private describe(error: unknown): string {
    const { bearer, headers } = this.definition;
    const secrets = [...Object.values(headers), ...(bearer ? [bearer] : [])];
    return secrets.reduce((text, secret) => text.replaceAll(secret, "[credential]"), String(error)).slice(0, 500);
  }
}
