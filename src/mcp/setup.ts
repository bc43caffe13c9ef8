import type { Endpoint } from "../bindings/endpoint.js";
import { type Route, RouteResponse } from "../bindings/routes.js";
import type { HostContext } from "../deployment/host-context.js";
import type { Incoming } from "../gate/session.js";
import { type A2AError, ERRORS, permissionDenied } from "../protocol/errors.js";

/** Returns no routes, and does not load the MCP SDK, unless `mcp.endpoint` is on. */
export async function createMcpRoutes(host: HostContext, endpoint: Endpoint): Promise<Route[]> {
  const { agent, gate, deployment } = host;
  const { endpoint: enabled, wait } = deployment.config.mcp;
  if (!enabled) return [];
  const { McpEndpoint } = await import("./endpoint.js");
  const mcp = new McpEndpoint({ agent, gate, endpoint, wait });
  // In MCP, a server without sessions answers 405 to GET (a notification stream) and DELETE (ending a session).
  const postOnly = () => new RouteResponse({ status: 405, headers: { allow: "POST" } });
  const shared = { path: "/mcp", precheck: (incoming: Incoming) => checkOrigin(host, incoming), errorBody };
  return [
    { method: "POST", ...shared, handle: async (request) => mcp.handle(request) },
    { method: "GET", ...shared, handle: postOnly },
    { method: "DELETE", ...shared, handle: postOnly },
  ];
}

/** Prevents DNS rebinding: a browser treats a page whose name resolves to this server as same-origin. */
function checkOrigin({ addresses, deployment }: HostContext, { headers: { origin } }: Incoming): void {
  if (origin === undefined || origin === new URL(addresses.publicUrl).origin) return;
  if (deployment.config.cors.origins.includes(origin)) return;
  throw permissionDenied("This page's origin is not listed in cors.origins");
}

/** MCP reserves the range of A2A's error codes, so this uses generic JSON-RPC codes. The HTTP status says the rest. */
function errorBody({ code, message }: A2AError) {
  const number = code === "PARSE_ERROR" ? -32700 : ERRORS[code].http >= 500 ? -32603 : -32600;
  return { jsonrpc: "2.0", error: { code: number, message, data: { reason: code } } };
}
