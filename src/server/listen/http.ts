import http from "node:http";
import https from "node:https";
import type net from "node:net";
import { refuseConnection, responseOn } from "../../bindings/http.js";
import { refuse } from "../../bindings/refuse.js";
import { A2AError } from "../../protocol/errors.js";
import type { Settings } from "./options.js";
import { connectionsOf, KEEP_ALIVE_MS, type Listener, open, tlsOptions } from "./port.js";

const HEALTH = /^\/(healthz|readyz)$/;

const notAProxy = () =>
  new A2AError("PERMISSION_DENIED", "This address is not in trustedProxies. Call the server at its public URL");

export async function listenHttp(settings: Settings): Promise<Listener> {
  const { listener, trusts, requestTimeoutMs, headersTimeoutMs } = settings;
  const strangers = new WeakSet<net.Socket>();
  const secure = tlsOptions(settings);
  const timeouts = {
    requestTimeout: requestTimeoutMs,
    headersTimeout: headersTimeoutMs,
    connectionsCheckingInterval: Math.ceil(headersTimeoutMs / 4),
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  const onRequest: http.RequestListener = (request, response) => {
    // RFC 9112, section 3.2.2: a server must accept an absolute URL as the request target.
    if (request.url?.[0] !== "/") request.url = request.url?.replace(/^https?:\/\/[^/?]*\/?/i, "/");
    if (trusts && strangers.has(request.socket) && !HEALTH.test(request.url ?? "")) refuse(response, notAProxy());
    else listener(request, response);
  };
  const server = secure
    ? https.createServer({ ...timeouts, ...secure }, onRequest)
    : http.createServer(timeouts, onRequest);
  const connections = connectionsOf(server, settings);
  server.on(secure ? "secureConnection" : "connection", (socket: net.Socket) => {
    if (trusts?.(socket.remoteAddress ?? "") === false) strangers.add(socket);
    connections.watch(socket, () => responseOn(socket)?.req.complete ?? false);
  });
  server.on("clientError", refuseConnection);
  return open({ server, connections, address: settings.http }, settings, () => {
    // Polls, so that a connection which is busy now is closed as soon as its response ends.
    const sweep = setInterval(() => server.closeIdleConnections(), 20).unref();
    server.once("close", () => clearInterval(sweep));
  });
}
