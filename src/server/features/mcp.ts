import { type Route, RouteResponse } from "../../bindings/routes.js";
import type { Service } from "../../engine/service.js";
import type { Incoming } from "../../gate/session.js";
import type { McpEndpoint } from "../../mcp/endpoint.js";
import { Toolbox } from "../../mcp/toolbox.js";
import { A2AError, ERRORS } from "../../protocol/errors.js";
import type { Feature, Site } from "../feature.js";

export function mcpFeature(site: Site): Feature {
  const { agent, deployment } = site;
  const { servers, endpoint: offered } = deployment.config.mcp;
  const toolbox = new Toolbox(agent, servers, deployment);
  let endpoint: Promise<McpEndpoint> | undefined;

  function routesTo(service: Service): Route[] {
    const loading = loadEndpoint(site, service);
    // `start` reports a failure.
    loading.catch(() => {});
    endpoint = loading;
    // How a server without sessions answers a request for a stream of notifications, or to end a session.
    const postOnly = () => new RouteResponse({ status: 405, headers: { allow: "POST" } });
    const shared = { path: "/mcp", screen: (incoming: Incoming) => checkOrigin(site, incoming), errorBody };
    return [
      { method: "POST", ...shared, handle: async (request) => (await loading).handle(request) },
      { method: "GET", ...shared, handle: postOnly },
      { method: "DELETE", ...shared, handle: postOnly },
    ];
  }

  return {
    provides: { tools: toolbox.tools },
    routes: (_engine, service) => (offered ? routesTo(service) : []),
    async start() {
      toolbox.check();
      await endpoint;
    },
    stop: () => toolbox.close(),
  };
}

/** A page whose name was pointed at this address is same-origin to its browser, so only known origins pass. */
function checkOrigin({ addresses, deployment }: Site, { headers: { origin } }: Incoming): void {
  if (origin === undefined || origin === new URL(addresses.publicUrl).origin) return;
  if (deployment.config.cors.origins.includes(origin)) return;
  throw new A2AError("PERMISSION_DENIED", "This page's origin is not listed in cors.origins");
}

/** MCP reserves the range that A2A's own codes are in, so the HTTP status tells all other refusals apart. */
function errorBody({ code, message }: A2AError) {
  const number = code === "PARSE_ERROR" ? -32700 : ERRORS[code].http >= 500 ? -32603 : -32600;
  return { jsonrpc: "2.0", error: { code: number, message, data: { reason: code } } };
}

async function loadEndpoint({ agent, deployment: { config, log }, guard }: Site, service: Service) {
  const { McpEndpoint } = await import("../../mcp/endpoint.js");
  return new McpEndpoint({
    agent,
    gate: guard.gate,
    endpoint: { ...guard.endpoint, service, limits: config.limits, heartbeatMs: 0, log },
    wait: config.mcp.wait,
  });
}
