/** Connects to a hosted agent over HTTP in memory, so that a delegation needs no port, proxy or certificate. */
import { createServer } from "node:http";
import { createHttpListener } from "../bindings/http.js";
import type { Egress } from "../egress/index.js";
import type { HostedRoute } from "../peers/hosted.js";
import type { Host } from "./host.js";
import { MemorySocket } from "./memory-socket.js";

/** `url` is the agent's public one, which its card names. */
export function routeToHost({ endpointForAgents, routes }: Host, url: string, egress: Egress): HostedRoute {
  const listener = createHttpListener(endpointForAgents, routes);
  const { pathname } = new URL(url);
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    request.url = request.url?.slice(pathname.length) || "/";
    listener(request, response);
  });
  const outbound = egress.inProcess(() => {
    const socket = new MemorySocket();
    server.emit("connection", socket.peer);
    return socket;
  });
  return { url, card: endpointForAgents.card(), outbound };
}
