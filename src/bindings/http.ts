/** The HTTP server's routes: JSON-RPC, REST, the card and Legate's own API. */
import { type RequestListener, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import Router from "find-my-way";
import { restErrorBody } from "../protocol/error-body.js";
import { A2AError } from "../protocol/errors.js";
import { toInvalidParams } from "../protocol/validation-error.js";
import { checkJson } from "../protocol/values.js";
import { PROTOCOL_VERSION, type ProtocolVersion } from "../protocol/versions.js";
import { cardRoutes } from "./card.js";
import type { Endpoint } from "./endpoint.js";
import { HttpExchange } from "./exchange.js";
import { type HttpBinding, serveOperation } from "./http-binding.js";
import { requestedVersion } from "./inbound-call.js";
import { jsonRpcBinding } from "./jsonrpc.js";
import { restBinding, restFormat } from "./rest.js";
import { type Route, type RouteRequest, RouteResponse } from "./routes.js";
import { EventStreams } from "./sse.js";

/** A version's code is loaded only if that version is served. */
const JSON_RPC_BINDINGS: Record<ProtocolVersion, () => HttpBinding | Promise<HttpBinding>> = {
  "1.0": () => jsonRpcBinding,
  "0.3": async () => (await import("./v03.js")).jsonRpcBindingV03,
};

export function createHttpListener(endpoint: Endpoint, routes: readonly Route[]): RequestListener {
  const streams = new EventStreams(endpoint.heartbeatMs);
  const router = Router({
    maxParamLength: 8192,
    defaultRoute: (request, response) => void serveOperation(restBinding, { endpoint, request, response }, streams),
    onBadUrl: (_path, request, response) =>
      new HttpExchange({ endpoint, request, response }, restBinding).fail(
        new A2AError("INVALID_REQUEST", "The URL is not valid"),
      ),
  });
  const { protocols = [PROTOCOL_VERSION] } = endpoint;
  const byVersion = new Map(protocols.map((version) => [String(version), JSON_RPC_BINDINGS[version]()]));
  for (const path of ["/rpc", "/rpc/"]) {
    router.all(path, (request, response) => {
      const context = { endpoint, request, response };
      // The current version's binding refuses a version that is not served.
      const binding = byVersion.get(requestedVersion(request)) ?? jsonRpcBinding;
      if (binding instanceof Promise) void binding.then((loaded) => serveOperation(loaded, context, streams));
      else void serveOperation(binding, context, streams);
    });
  }
  for (const route of [...cardRoutes(endpoint), ...routes]) {
    const format = restFormat(route.errorBody);
    const methods: Router.HTTPMethod[] = route.method === "GET" ? ["GET", "HEAD"] : [route.method];
    router.on(methods, route.path, (request, response, params, _store, query) => {
      const exchange = new HttpExchange({ endpoint, request, response }, format);
      void serveRoute(exchange, route, { params: params as RouteRequest["params"], query });
    });
  }
  return (request, response) => router.lookup(request, response);
}

async function serveRoute(
  exchange: HttpExchange,
  route: Route,
  url: Pick<RouteRequest, "params" | "query">,
): Promise<void> {
  const { call } = exchange;
  try {
    route.precheck?.(call.incoming);
    const access = route.public ? (route.isSignedUrl?.(url.params) ? "signed-url" : "public") : "private";
    const body = await exchange.receive(access);
    checkJson(body, { depth: call.endpoint.limits.depth, strict: true });
    if (!route.public) await exchange.memory.applyBackpressure();
    const request = { ...url, body, incoming: call.incoming, onLeave: call.onLeave };
    const result = await (route.public ? route.handle(request) : route.handle({ ...request, session: call.session }));
    if (result instanceof RouteResponse) exchange.respond(result, { counted: !route.public });
    else exchange.format.sendResult(exchange, result);
  } catch (error) {
    exchange.fail(toInvalidParams(error, "body"));
  }
}

const CONNECTION_ERRORS: Record<string, [status: number, message: string]> = {
  ERR_HTTP_REQUEST_TIMEOUT: [408, "The request took too long to arrive"],
  HPE_HEADER_OVERFLOW: [431, "The request's headers are too large"],
};

/** The response in progress on a connection. Node has no public name for it. */
export const activeResponse = (socket: Duplex) => (socket as { _httpMessage?: ServerResponse | null })._httpMessage;

/** Responds to input that Node could not parse as a request. The binding is unknown, so the error is in REST form. */
export function refuseConnection({ code = "" }: NodeJS.ErrnoException, socket: Duplex): void {
  const [status, message] = CONNECTION_ERRORS[code] ?? [400, "The request is not valid HTTP"];
  const body = JSON.stringify(restErrorBody(new A2AError("INVALID_REQUEST", message), status));
  // A second response must not be written into the middle of one.
  if (socket.writable && !activeResponse(socket)?.headersSent) {
    const head = [
      `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
      `date: ${new Date().toUTCString()}`,
      "connection: close",
    ];
    socket.write([...head, "content-type: application/json", `content-length: ${body.length}`, "", body].join("\r\n"));
  }
  socket.destroy();
}
