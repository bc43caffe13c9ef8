import { type Route, RouteResponse } from "../../bindings/routes.js";
import type { McpEndpoint } from "../../bridges/mcp/endpoint.js";
import { Toolbox } from "../../bridges/mcp/toolbox.js";
import type { Service } from "../../engine/service.js";
import type { Feature, Site } from "../feature.js";

const path = "/mcp";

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
    return [
      { method: "POST", path, handle: async (request) => (await loading).handle(request) },
      { method: "GET", path, handle: postOnly },
      { method: "DELETE", path, handle: postOnly },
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

async function loadEndpoint({ agent, deployment: { config, log }, guard }: Site, service: Service) {
  const { McpEndpoint } = await import("../../bridges/mcp/endpoint.js");
  return new McpEndpoint({
    agent,
    gate: guard.gate,
    endpoint: { ...guard.endpoint, service, limits: config.limits, heartbeatMs: 0, log },
    wait: config.mcp.wait,
  });
}
