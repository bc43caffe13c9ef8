/**
 * Serves the Fetch API's requests with a Node request listener. Each request travels over an HTTP connection in memory,
 * so that limits, backpressure and disconnects work as they do on a port.
 */
import { once } from "node:events";
import http from "node:http";
import { incompleteRequest } from "../bindings/body.js";
import { refuseConnection } from "../bindings/http.js";
import { restErrorBody } from "../protocol/error-body.js";
import { MemorySocket } from "./memory-socket.js";

/** These describe one connection, so they do not carry over to the next. */
const CONNECTION_HEADERS = new Set(["connection", "expect", "keep-alive", "trailer", "transfer-encoding", "upgrade"]);
const STATUSES_WITHOUT_BODY = new Set([204, 205, 304]);

export function createFetchHandler(listener: http.RequestListener): (request: Request) => Promise<Response> {
  const server = http.createServer(listener).on("clientError", refuseConnection);
  return async (request) => {
    const { method, body, signal } = request;
    const { host, pathname, search } = new URL(request.url);
    const headers = Object.fromEntries([...request.headers].filter(([name]) => !CONNECTION_HEADERS.has(name)));
    headers.host ??= host;
    if (!body) delete headers["content-length"];
    else if (!headers["content-length"]) headers["transfer-encoding"] = "chunked";

    const socket = new MemorySocket();
    server.emit("connection", socket.peer);
    const outgoing = http.request({ method, path: pathname + search, headers, signal, createConnection: () => socket });
    // A body that differs from its Content-Length fails. Node's types declare this property only on responses.
    Object.assign(outgoing, { strictContentLength: true });
    // A failure is reported below if it comes before the response, and by the response's body if it comes later.
    outgoing.on("error", () => socket.destroy());
    const responding = new Promise<http.IncomingMessage | undefined>((resolve) => {
      outgoing.on("response", resolve).on("close", () => resolve(undefined));
    });
    sendBody(body, outgoing).catch(() => outgoing.destroy());

    const incoming = await responding;
    return incoming ? toResponse(incoming, method) : Response.json(restErrorBody(incompleteRequest()), { status: 400 });
  };
}

async function sendBody(body: Request["body"], outgoing: http.ClientRequest): Promise<void> {
  // Send the headers first, so that a request without credentials is refused before its body arrives.
  if (body) outgoing.flushHeaders();
  const closed = new AbortController();
  outgoing.on("close", () => closed.abort());
  // Canceling the body of a refused request would make some frameworks drop the connection before they respond.
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    if (!outgoing.write(chunk)) await once(outgoing, "drain", { signal: closed.signal });
  }
  outgoing.end();
}

function toResponse(incoming: http.IncomingMessage, method: string): Response {
  const { statusCode: status = 500, headersDistinct } = incoming;
  const headers = Object.entries(headersDistinct)
    .filter(([name]) => !CONNECTION_HEADERS.has(name))
    .flatMap(([name, values = []]) => values.map((value): [string, string] => [name, value]));
  if (method !== "HEAD" && !STATUSES_WITHOUT_BODY.has(status))
    return new Response(toBody(incoming), { status, headers });
  incoming.resume();
  return new Response(null, { status, headers });
}

/** Reads only as fast as the caller does. `Readable.toWeb` would read thousands of chunks ahead on Node 20. */
function toBody(incoming: http.IncomingMessage): ReadableStream<Uint8Array> {
  const chunks = incoming[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void incoming.destroy(),
  });
}
