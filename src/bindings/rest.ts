import type { OutgoingHttpHeaders } from "node:http";
import { restErrorBody } from "../protocol/error-body.js";
import { A2AError, ERRORS, invalid } from "../protocol/errors.js";
import { type LargeText, toJsonText } from "../protocol/large-text.js";
import { OPERATIONS, type Operation } from "../protocol/operations.js";
import { getShape } from "../protocol/shape.js";
import { isObject } from "../protocol/values.js";
import { PROTOCOL_VERSION } from "../protocol/versions.js";
import { errorHeaders, type HttpExchange, type ResponseFormat } from "./exchange.js";
import type { HttpBinding, RequestDecoder } from "./http-binding.js";
import { parseQuery } from "./inbound-call.js";

const A2A_JSON = "application/a2a+json";

const hasVerb = (route: { path: string }) => Number(route.path.includes(":"));

/**
 * Matched in order against the undecoded path, so that an escaped ":" or "/" is part of an id. `/tasks/{id}:subscribe`
 * comes before `/tasks/{id}`, and every plain path before those under a tenant.
 */
const ROUTES = ["", "/{tenant}"].flatMap((prefix) =>
  Object.values<Operation>(OPERATIONS)
    .flatMap((operation) => operation.routes.map((route) => ({ ...route, operation })))
    .sort((a, b) => hasVerb(b) - hasVerb(a))
    .map(({ method, path, operation }) => {
      const source = (prefix + path).replace(/\{(\w+)\}/g, "(?<$1>[^/?#]+)");
      const pattern = new RegExp(`^${source}(?:\\?|$)`);
      return { method, operation, pattern, decode: createDecoder(operation, pattern) };
    }),
);

/** Plain JSON with HTTP statuses. Legate's own routes use this format too, some with their own `errorBody`. */
export function restFormat(errorBody: (error: A2AError) => unknown = restErrorBody): ResponseFormat {
  const errorText = (_exchange: HttpExchange, error: A2AError) => JSON.stringify(errorBody(error));
  return {
    binding: "HTTP+JSON",
    version: PROTOCOL_VERSION,
    resultText: (_exchange, result) => JSON.stringify(result ?? {}),
    errorText,
    sendResult: (exchange, result) => send(exchange, 200, toJsonText(result ?? {}), {}),
    sendError: (exchange, error) =>
      send(exchange, ERRORS[error.code].http, errorText(exchange, error), errorHeaders(error)),
  };
}

export const restBinding: HttpBinding = {
  ...restFormat(),
  route({ call }) {
    const { method, url } = call.incoming;
    const verb = method === "HEAD" ? "GET" : method;
    const route = ROUTES.find((route) => route.method === verb && route.pattern.test(url));
    if (!route) throw new A2AError("METHOD_NOT_FOUND", "Nothing is served at this method and path");
    call.operation = route.operation;
    return route.decode;
  },
};

/** Some clients cannot read the A2A media type, so it is sent only to those that name it. */
function send(exchange: HttpExchange, status: number, text: string | LargeText, headers: OutgoingHttpHeaders): void {
  const { accept, "content-type": sent } = exchange.request.headers;
  headers["content-type"] = accept?.includes(A2A_JSON) || sent?.includes(A2A_JSON) ? A2A_JSON : "application/json";
  exchange.send(status, text, headers);
}

/** Merges the query, the body and the path into one request. Later ones take precedence. */
function createDecoder(operation: Operation, pattern: RegExp): RequestDecoder {
  return ({ call }, json) => {
    const body = json ?? {};
    call.negotiate();
    if (!isObject(body)) throw invalid("body", "must be an object");
    const { url } = call.incoming;
    const query = parseQuery(url);
    const params = query ? { ...readQuery(operation, query), ...body } : body;
    for (const [name, escaped] of Object.entries(pattern.exec(url)?.groups ?? {})) {
      const value = decodeURIComponent(escaped);
      // The path's tenant does not replace the body's, so that both are checked.
      if (name === "tenant") call.checkTenant(value);
      if (name !== "tenant" || !params.tenant) params[name] = value;
    }
    return { operation, params };
  };
}

/** An empty parameter counts as unset. Numbers can stay quoted, as ProtoJSON allows. */
function readQuery(operation: Operation, query: URLSearchParams): Record<string, unknown> {
  const { fields } = getShape(operation.request);
  const entries = [...query].filter(([, value]) => value !== "");
  return Object.fromEntries(
    entries.map(([name, value]) => {
      const field = fields.find((field) => field.name === name || field.alias === name);
      if (field && query.getAll(name).length > 1) throw invalid(field.name, "must be given only once");
      return [name, field?.kind === "bool" && /^(true|false)$/.test(value) ? value === "true" : value];
    }),
  );
}
