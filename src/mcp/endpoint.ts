/** An agent's skills as MCP tools, over Streamable HTTP. It keeps no session, so any node can serve any request. */
import { createMcpHandler, McpServer, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { Agent } from "../agent/agent.js";
import { AuthoringError } from "../agent/check.js";
import type { Endpoint } from "../bindings/endpoint.js";
import { type RouteRequest, RouteResponse } from "../bindings/routes.js";
import type { Gate } from "../gate/gate.js";
import type { Session } from "../gate/session.js";
import { A2AError } from "../protocol/errors.js";
import { type Offer, offerOf, TASK_TOOL } from "./offers.js";
import { Visit } from "./visit.js";

export interface McpEndpointOptions {
  agent: Agent;
  gate: Gate;
  /** The endpoint that serves A2A callers, so that MCP calls pass the same checks. */
  endpoint: Endpoint;
  /** Milliseconds that a call waits for its task. */
  wait: number;
}

/** The only headers passed to the SDK, so that it never sees a credential. */
const PASSED = /^(accept|content-type|mcp-.*)$/;

export class McpEndpoint {
  private readonly offers: Map<string, Offer>;

  constructor(private readonly options: McpEndpointOptions) {
    const skills = Object.values(options.agent.skills);
    this.offers = new Map(skills.map((skill) => [skill.id, offerOf(skill)]));
    if (this.offers.has(TASK_TOOL.name))
      throw new AuthoringError(`Skill "${TASK_TOOL.name}" needs another id: the MCP endpoint has a tool of that name`);
  }

  async handle(request: RouteRequest): Promise<RouteResponse> {
    const { body: parsedBody = null, incoming } = request;
    // A batch would make many calls while counting as one request against the rate limits.
    if (Array.isArray(parsedBody)) throw new A2AError("INVALID_REQUEST", "Send one JSON-RPC message, not a batch");
    const headers = Object.entries(incoming.headers).flatMap(([name, value]): [string, string][] =>
      PASSED.test(name) ? [[name, String(value)]] : [],
    );
    const settings = { keepAliveMs: 0, maxSubscriptions: 0, logger: {} };
    const { endpoint, wait } = this.options;
    let visit: Visit | undefined;
    const handler = createMcpHandler(
      ({ era }) =>
        this.serverFor(request.session, (meta) => {
          visit = new Visit(endpoint, request, { wait, meta, cancelable: era === "modern" });
          return visit;
        }),
      settings,
    );
    try {
      const response = await handler.fetch(new Request("http://localhost/mcp", { method: "POST", headers }), {
        parsedBody,
      });
      // For earlier MCP revisions the response is a stream that starts before the call ends, so read all of it.
      const body = await response.text();
      if (visit?.challenge) throw visit.challenge;
      return new RouteResponse({
        status: response.status,
        headers: { ...Object.fromEntries(response.headers), "cache-control": "no-store" },
        body,
      });
    } finally {
      await handler.close();
    }
  }

  private serverFor(session: Session, visitWith: (meta: Record<string, unknown>) => Visit): McpServer {
    const { agent, gate } = this.options;
    const { name, version, description: instructions } = agent;
    const mcp = new McpServer({ name: agent.fronts?.name ?? name, version }, { instructions });
    // Set the handlers directly, so that the gate validates the arguments and the SDK does not.
    const { server } = mcp;
    server.registerCapabilities({ tools: {} });
    server.setRequestHandler("tools/list", () => {
      const usable = gate.usableBy(session);
      const tools = usable.flatMap(({ id }) => this.offers.get(id)?.tool ?? []);
      return { tools: usable.some((skill) => skill.run) ? [...tools, TASK_TOOL] : tools };
    });
    server.setRequestHandler("tools/call", ({ params: { name, arguments: args = {}, _meta } }) => {
      const visit = visitWith(_meta ?? {});
      if (name === TASK_TOOL.name) return visit.follow(args);
      const offer = this.offers.get(name);
      if (offer) return visit.start(offer, args);
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no tool of that name. List the tools");
    });
    return mcp;
  }
}
