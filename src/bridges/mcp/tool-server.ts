import { Client, type Tool as Listed, SdkHttpError, type Transport } from "@modelcontextprotocol/client";
import type { ToolContext, ToolReply } from "../../engine/tool-hooks.js";
import { IDEMPOTENCY_KEY, type ServerDefinition } from "./definition.js";
import { replyOf, replyOfError, unsent } from "./replies.js";
import { type Surroundings, transportTo } from "./transports.js";

export interface ToolCall extends ToolContext {
  name: string;
  args: Record<string, unknown>;
}

interface Connection {
  client: Client;
  transport: Transport;
  ready: Promise<unknown>;
  tools: Listed[];
  calls: number;
}

/** An older server over stdio may ignore the question about its version, and this is how long that takes to tell. */
const PROBE_MS = 5000;

/** One MCP server. Calls share a connection, which the first opens, and the next opens again once it has failed. */
export class ToolServer {
  private current: Connection | undefined;
  private readonly open = new Set<Connection>();
  private closed = false;

  constructor(
    private readonly definition: ServerDefinition,
    private readonly options: Surroundings & { client: { name: string; version: string } },
  ) {}

  /** Never rejects. */
  async call(call: ToolCall, mayRenew = true): Promise<ToolReply> {
    if (this.closed) return unsent("cannot be reached: this server is stopping");
    this.current ??= this.connect();
    const connection = this.current;
    const { timeout, maxResult } = this.definition;
    const { name, args, key, signal, trace } = call;
    let sent = false;
    connection.calls++;
    try {
      const listed = await this.find(connection, name);
      if (!listed) return unsent("is not offered by its server");
      signal.throwIfAborted();
      sent = true;
      const params = { name, arguments: args, _meta: { ...trace, [IDEMPOTENCY_KEY]: key } };
      // The skill's schema judges the result. The server's own is not compiled.
      const toolDefinition = { ...listed, outputSchema: undefined };
      return replyOf(await connection.client.callTool(params, { signal, timeout, toolDefinition }), maxResult);
    } catch (error) {
      if (signal.aborted) return sent ? replyOfError(error) : unsent("was not called");
      const reply = sent ? replyOfError(error) : unsent("cannot be reached");
      if (reply.failure?.code === "TOOL_FAILED") return reply;
      // It may have died, hung or lost its session. The calls that are still on it are left to finish.
      this.retire(connection);
      if (mayRenew && error instanceof SdkHttpError && error.status === 404) return await this.call(call, false);
      this.options.log.warn({ tool: name, problem: this.describe(error) }, "an MCP server failed");
      return reply;
    } finally {
      if (--connection.calls === 0 && connection !== this.current) void this.end(connection);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.open].map((connection) => this.end(connection)));
  }

  private connect(): Connection {
    const { definition, options } = this;
    const { timeout, url } = definition;
    const probe = url === undefined ? { timeoutMs: Math.min(timeout, PROBE_MS) } : {};
    const client = new Client(options.client, {
      versionNegotiation: { mode: "auto", probe },
      // One call is one request. With more rounds, a refusal of the last would not show that the first did nothing.
      inputRequired: { autoFulfill: false },
      logger: {},
    });
    const transport = transportTo(definition, options);
    const connection = { client, transport, ready: client.connect(transport, { timeout }), tools: [], calls: 0 };
    client.onerror = (error) => options.log.debug({ problem: this.describe(error) }, "an MCP connection had an error");
    client.onclose = () => {
      this.retire(connection);
      this.open.delete(connection);
    };
    this.open.add(connection);
    return connection;
  }

  /** A tool that is not in the list is asked about again, since a server may gain tools as it runs. */
  private async find(connection: Connection, name: string): Promise<Listed | undefined> {
    const known = () => connection.tools.find((tool) => tool.name === name);
    await connection.ready;
    if (!known()) {
      const { timeout } = this.definition;
      const options = { timeout, signal: AbortSignal.timeout(timeout), cacheMode: "refresh" } as const;
      connection.tools = (await connection.client.listTools(undefined, options)).tools;
    }
    return known();
  }

  private retire(connection: Connection): void {
    if (this.current === connection) this.current = undefined;
  }

  private async end(connection: Connection): Promise<void> {
    // The transport, and not the client, which has none until the version is settled.
    await connection.transport.close().catch(() => {});
    await connection.ready.catch(() => {});
    this.open.delete(connection);
  }

  /** An error can quote the server's answer, which can quote the request. */
  private describe(error: unknown): string {
    const { bearer, headers } = this.definition;
    const secrets = [...Object.values(headers), ...(bearer ? [bearer] : [])];
    return secrets.reduce((text, secret) => text.replaceAll(secret, "[credential]"), String(error)).slice(0, 500);
  }
}
