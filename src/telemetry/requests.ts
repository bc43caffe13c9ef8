import type { CallContext, Service } from "../engine/service.js";
import type { Incoming } from "../gate/session.js";
import type { OperationName } from "../protocol/operations.js";

type OperationHandler = (request: object, call: CallContext) => Promise<unknown>;

export function wrapOperations(
  service: Service,
  wrap: (name: OperationName, handle: OperationHandler) => OperationHandler,
): Service {
  const handlers = Object.entries(service).map(([name, handle]) => [
    name,
    wrap(name as OperationName, handle as OperationHandler),
  ]);
  return Object.fromEntries(handlers);
}

/** Names the binding for a label. An MCP call arrives as plain HTTP, so it is recognized by its path. */
export function bindingLabel(incoming: Incoming | undefined): string {
  if (!incoming) return "none";
  return incoming.url === "/mcp" || incoming.url.startsWith("/mcp?") ? "MCP" : incoming.binding;
}
