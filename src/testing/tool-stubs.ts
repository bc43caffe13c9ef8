/** Stubs for MCP tools. The agent under test calls them through its real policy and MCP client. */
import { z } from "zod";
import type { EffectClass } from "../agent/effect.js";
import type { ServerConfig } from "../config/index.js";
import type { Egress, Outbound } from "../egress/index.js";
import { IDEMPOTENCY_KEY } from "../mcp/meta.js";

/** Returns the tool's result, as text or an object, or throws to report an error. `key` is set for an effect. */
export type ToolAnswer = {
  answer(args: Record<string, unknown>, call: { key: string | undefined }): unknown;
}["answer"];

/** A function that answers in place of a tool. A bare function has the configured tool's effect, or else `read`. */
export type ToolStandIn =
  ToolAnswer | { effect: EffectClass; idempotent?: boolean; atomic?: boolean; answer: ToolAnswer };

type Mcp = NonNullable<ServerConfig["mcp"]>;

const ORIGIN = "https://tools.test";

export class ToolStubs {
  private readonly servers = new Map<string, Map<string, ToolStandIn>>();

  constructor(standIns: Record<string, ToolStandIn>) {
    for (const [name, standIn] of Object.entries(standIns)) {
      const [server = "", ...tool] = name.split(".");
      this.servers.set(server, (this.servers.get(server) ?? new Map()).set(tool.join("."), standIn));
    }
  }

  /** Returns the configuration's `mcp`. A server with any stub is replaced entirely, so none of its real tools runs. */
  configure(mcp: Mcp = {}): Mcp {
    const servers = { ...mcp.servers };
    for (const [server, standIns] of this.servers) {
      const tools = { ...servers[server]?.tools };
      for (const [name, standIn] of standIns) {
        if (typeof standIn === "function") tools[name] ??= "read";
        else tools[name] = { effect: standIn.effect, idempotent: standIn.idempotent, atomic: standIn.atomic };
      }
      servers[server] = { url: `${ORIGIN}/${server}`, tools, maxResult: servers[server]?.maxResult };
    }
    return { ...mcp, servers };
  }

  /** Wraps the egress so that the stubs answer their requests without a connection. */
  intercept(egress: Egress): Egress {
    return {
      ...egress,
      configured: (url, options) => {
        const { origin, pathname } = new URL(url);
        const standIns = origin === ORIGIN && this.servers.get(pathname.slice(1));
        return standIns ? serveStubs(standIns) : egress.configured(url, options);
      },
    };
  }
}

function serveStubs(standIns: Map<string, ToolStandIn>): Outbound {
  return {
    request: () => Promise.reject(new Error("MCP is spoken with fetch")),
    async fetch(url, options) {
      const { createMcpHandler, McpServer } = await import("@modelcontextprotocol/server");
      const server = new McpServer({ name: "stand-in", version: "1.0.0" });
      for (const [name, standIn] of standIns) {
        const answer = typeof standIn === "function" ? standIn : standIn.answer;
        server.registerTool(name, { inputSchema: z.looseObject({}) }, async (args, { mcpReq }) => {
          const result = await answer(args, { key: mcpReq._meta?.[IDEMPOTENCY_KEY] as string | undefined });
          if (typeof result === "string") return { content: [{ type: "text", text: result }] };
          return { content: [], structuredContent: result ?? {} };
        });
      }
      return createMcpHandler(() => server).fetch(new Request(url, options as RequestInit));
    },
  };
}
