import type { EventStream } from "../engine/service.js";
import { A2AError, invalid } from "../protocol/errors.js";
import { OPERATIONS, type Operation } from "../protocol/operations.js";
import { shapeOf } from "../protocol/shape.js";
import { isObject } from "../protocol/values.js";
import { queryOf } from "./admission.js";
import { Exchange, type HttpContext } from "./exchange.js";
import type { EventStreams } from "./sse.js";

const hasVerb = (route: { path: string }) => Number(route.path.includes(":"));

/**
 * Tried in order against the path as sent, so that an escaped ":" or "/" belongs to an id. `/tasks/{id}:subscribe`
 * comes before `/tasks/{id}`, and every plain path before those under a tenant.
 */
const ROUTES = ["", "/{tenant}"].flatMap((prefix) =>
  Object.values<Operation>(OPERATIONS)
    .flatMap((operation) => operation.routes.map((route) => ({ ...route, operation })))
    .sort((a, b) => hasVerb(b) - hasVerb(a))
    .map(({ method, path, operation }) => {
      const source = (prefix + path).replace(/\{(\w+)\}/g, "(?<$1>[^/?#]+)");
      return { method, operation, pattern: new RegExp(`^${source}(?:\\?|$)`) };
    }),
);

/** Serves one HTTP+JSON request, or says that nothing is at its path. Never rejects. */
export async function serveRest(context: HttpContext, streams: EventStreams): Promise<void> {
  const exchange = new Exchange(context);
  try {
    const { method, url } = exchange.incoming;
    const verb = method === "HEAD" ? "GET" : method;
    const route = ROUTES.find((route) => route.method === verb && route.pattern.test(url));
    if (!route) throw new A2AError("METHOD_NOT_FOUND", "Nothing is served at this method and path");
    const { operation } = route;
    exchange.operation = operation;
    const body = (await exchange.receive()) ?? {};
    exchange.negotiate();
    if (!isObject(body)) throw invalid("body", "must be an object");
    const query = queryOf(url);
    const fields = query ? { ...readQuery(operation, query), ...body } : body;
    for (const [name, escaped] of Object.entries(route.pattern.exec(url)?.groups ?? {})) {
      const value = decodeURIComponent(escaped);
      // The path's tenant does not replace the body's, so that both are checked.
      if (name === "tenant") exchange.checkTenant(value);
      if (name !== "tenant" || !fields.tenant) fields[name] = value;
    }
    const result = await exchange.invoke(operation, fields);
    if (operation.streaming) void streams.send(exchange, result as EventStream);
    else exchange.answer(result);
  } catch (error) {
    exchange.fail(error);
  }
}

/** An empty parameter is an unset one. Numbers can stay quoted, as ProtoJSON allows. */
function readQuery(operation: Operation, query: URLSearchParams): Record<string, unknown> {
  const { fields } = shapeOf(operation.request);
  const entries = [...query].filter(([, value]) => value !== "");
  return Object.fromEntries(
    entries.map(([name, value]) => {
      const field = fields.find((field) => field.name === name || field.alias === name);
      if (field && query.getAll(name).length > 1) throw invalid(field.name, "must be given only once");
      return [name, field?.kind === "bool" && /^(true|false)$/.test(value) ? value === "true" : value];
    }),
  );
}
