/** The HTTP server's routes: JSON-RPC, REST, the card and Legate's own API. */
import { type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import { type Duplex, Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import Fastify, { type FastifyReply, type FastifyRequest } from "fastify";
import { restErrorBody } from "../protocol/error-body.js";
import { A2AError } from "../protocol/errors.js";
import { explain } from "../protocol/fault.js";
import { checkJson } from "../protocol/values.js";
import { cardRoute } from "./card.js";
import type { Endpoint } from "./endpoint.js";
import { Exchange, type HttpContext } from "./exchange.js";
import { serveJsonRpc } from "./jsonrpc.js";
import { serveRest } from "./rest.js";
import { type Route, type RouteRequest, RouteResponse } from "./routes.js";
import { EventStreams } from "./sse.js";

export interface HttpBindingOptions {
  endpoint: Endpoint;
  routes: readonly Route[];
  createServer(handler: (request: IncomingMessage, response: ServerResponse) => void): Server;
}

/** Gives a server that is ready to listen. */
export async function httpBinding({ endpoint, routes, createServer }: HttpBindingOptions): Promise<Server> {
  const streams = new EventStreams(endpoint.heartbeatMs);
  const take = (request: FastifyRequest, reply: FastifyReply): HttpContext => ({
    endpoint,
    request: request.raw,
    response: reply.hijack().raw,
  });
  const app = Fastify({
    serverFactory: createServer,
    routerOptions: { maxParamLength: 8192 },
    clientErrorHandler: refuseConnection,
    frameworkErrors(_error, request, reply) {
      new Exchange(take(request, reply)).fail(new A2AError("INVALID_REQUEST", "The URL is not valid"));
    },
  });
  // Fastify must leave bodies alone: an Exchange reads one only after the credentials have passed.
  for (const method of app.supportedMethods) app.addHttpMethod(method, { hasBody: false, overrideExisting: true });

  for (const path of ["/rpc", "/rpc/"]) {
    app.all(path, (request, reply) => void serveJsonRpc(take(request, reply), streams));
  }
  for (const route of [cardRoute(endpoint), ...routes]) {
    app.route({
      method: route.method,
      url: route.path,
      handler: (request, reply) => void serveRoute(take(request, reply), route, request),
    });
  }
  const rest = (request: FastifyRequest, reply: FastifyReply) => void serveRest(take(request, reply), streams);
  app.all("/*", rest).setNotFoundHandler(rest);
  await app.ready();
  return app.server;
}

async function serveRoute(context: HttpContext, route: Route, { params, query }: FastifyRequest): Promise<void> {
  const exchange = new Exchange(context);
  try {
    const body = await exchange.receive(route.public ? "public" : "private");
    checkJson(body, { depth: context.endpoint.limits.depth, strict: true });
    const request = { params, query, body, incoming: exchange.incoming } as Omit<RouteRequest, "session">;
    const result = await (route.public
      ? route.handle(request)
      : route.handle({ ...request, session: exchange.session }));
    if (result instanceof RouteResponse) sendRouteResponse(context, result);
    else exchange.answer(result);
  } catch (error) {
    exchange.fail(explain(error, "body"));
  }
}

function sendRouteResponse({ endpoint, response }: HttpContext, { status, headers, body }: RouteResponse): void {
  response.statusCode = status;
  response.setHeaders(new Headers({ "x-content-type-options": "nosniff", ...headers }));
  if (!(body instanceof Readable)) return void response.end(body);
  pipeline(body, response).catch((err: NodeJS.ErrnoException) => {
    if (err.code !== "ERR_STREAM_PREMATURE_CLOSE") endpoint.log.error({ err }, "A response failed midway");
  });
}

const CONNECTION_ERRORS: Record<string, [status: number, message: string]> = {
  ERR_HTTP_REQUEST_TIMEOUT: [408, "The request took too long to arrive"],
  HPE_HEADER_OVERFLOW: [431, "The request's headers are too large"],
};

/** Answers what never became a request. Its binding is unknown, so it gets the REST shape. */
function refuseConnection({ code }: { code: string }, socket: Duplex): void {
  const [status, message] = CONNECTION_ERRORS[code] ?? [400, "The request is not valid HTTP"];
  const body = JSON.stringify(restErrorBody(new A2AError("INVALID_REQUEST", message), status));
  // Node keeps the response in progress here. A second one must not be written into the middle of it.
  const answering = (socket as { _httpMessage?: ServerResponse })._httpMessage?.headersSent;
  if (socket.writable && !answering) {
    const headers = `content-type: application/json\r\ncontent-length: ${body.length}\r\nconnection: close`;
    socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`);
  }
  socket.destroy();
}
