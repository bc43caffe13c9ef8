/** Helpers shared by request metrics and request tracing. */
import type { Call, Service } from "../engine/service.js";
import type { Incoming } from "../gate/session.js";
import type { OperationName } from "../protocol/operations.js";

type Handler = (request: object, call: Call) => Promise<unknown>;

export function wrapped(service: Service, wrap: (name: OperationName, handle: Handler) => Handler): Service {
  const handlers = Object.entries(service).map(([name, handle]) => [
    name,
    wrap(name as OperationName, handle as Handler),
  ]);
  return Object.fromEntries(handlers);
}

/** Names the binding for a label. An MCP call arrives as plain HTTP, so it is recognized by its path. */
export function bindingOf(incoming: Incoming | undefined): string {
  if (!incoming) return "none";
  return incoming.url === "/mcp" || incoming.url.startsWith("/mcp?") ? "MCP" : incoming.binding;
}
