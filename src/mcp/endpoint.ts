/** An agent's skills as MCP tools, over Streamable HTTP. It keeps no session, so any node can serve any request. */
import { createMcpHandler, McpServer, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { Agent } from "../agent/agent.js";
import { AuthoringError } from "../agent/check.js";
import type { Endpoint } from "../bindings/endpoint.js";
import { type RouteRequest, RouteResponse } from "../bindings/routes.js";
import type { Gate } from "../gate/gate.js";
import type { Session } from "../gate/session.js";
import { A2AError } from "../protocol/errors.js";
import { type SkillTool, TASK_TOOL, toSkillTool } from "./skill-tools.js";
import { ToolCall } from "./tool-call.js";

export interface McpEndpointOptions {
  agent: Agent;
  gate: Gate;
  /** The endpoint that serves A2A callers, so that MCP calls pass the same checks. */
  endpoint: Endpoint;
  /** Milliseconds that a call waits for its task. */
  wait: number;
}

/** The only headers passed to the SDK, so that it never sees a credential. */
const MCP_HEADERS = /^(accept|content-type|mcp-.*)$/;

export class McpEndpoint {
  private readonly skillTools: Map<string, SkillTool>;

  constructor(private readonly options: McpEndpointOptions) {
    const skills = Object.values(options.agent.skills);
    this.skillTools = new Map(skills.map((skill) => [skill.id, toSkillTool(skill)]));
    if (this.skillTools.has(TASK_TOOL.name))
      throw new AuthoringError(`Skill "${TASK_TOOL.name}" needs another id: the MCP endpoint has a tool of that name`);
  }

  async handle(request: RouteRequest): Promise<RouteResponse> {
    const { body: parsedBody = null, incoming } = request;
    // A batch would make many calls while counting as one request against the rate limits.
    if (Array.isArray(parsedBody)) throw new A2AError("INVALID_REQUEST", "Send one JSON-RPC message, not a batch");
    const headers = Object.entries(incoming.headers).flatMap(([name, value]): [string, string][] =>
      MCP_HEADERS.test(name) ? [[name, String(value)]] : [],
    );
    const settings = { keepAliveMs: 0, maxSubscriptions: 0, logger: {} };
    const { endpoint, wait } = this.options;
    let toolCall: ToolCall | undefined;
    const handler = createMcpHandler(
      ({ era }) =>
        this.serverFor(request.session, (meta) => {
          toolCall = new ToolCall(endpoint, request, { wait, meta, cancelable: era === "modern" });
          return toolCall;
        }),
      settings,
    );
    try {
      const response = await handler.fetch(new Request("http://localhost/mcp", { method: "POST", headers }), {
        parsedBody,
      });
      // For earlier MCP revisions the response is a stream that starts before the call ends, so read all of it.
      const body = await response.text();
      if (toolCall?.challenge) throw toolCall.challenge;
      return new RouteResponse({
        status: response.status,
        headers: { ...Object.fromEntries(response.headers), "cache-control": "no-store" },
        body,
      });
    } finally {
      await handler.close();
    }
  }

  private serverFor(session: Session, startToolCall: (meta: Record<string, unknown>) => ToolCall): McpServer {
    const { agent, gate } = this.options;
    const { name, version, description: instructions } = agent;
    const mcp = new McpServer({ name: agent.upstream?.name ?? name, version }, { instructions });
    // Set the handlers directly, so that the gate validates the arguments and the SDK does not.
    const { server } = mcp;
    server.registerCapabilities({ tools: {} });
    server.setRequestHandler("tools/list", () => {
      const usable = gate.usableSkills(session);
      const tools = usable.flatMap(({ id }) => this.skillTools.get(id)?.tool ?? []);
      return { tools: usable.some((skill) => skill.run) ? [...tools, TASK_TOOL] : tools };
    });
    server.setRequestHandler("tools/call", ({ params: { name, arguments: args = {}, _meta } }) => {
      const toolCall = startToolCall(_meta ?? {});
      if (name === TASK_TOOL.name) return toolCall.follow(args);
      const skillTool = this.skillTools.get(name);
      if (skillTool) return toolCall.start(skillTool, args);
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no tool of that name. List the tools");
    });
    return mcp;
  }
}
