import http from "node:http";
import https from "node:https";
import type net from "node:net";
import { activeResponse, refuseConnection } from "../../bindings/http.js";
import { refuse } from "../../bindings/refuse.js";
import { permissionDenied } from "../../protocol/errors.js";
import { KEEP_ALIVE_MS, type ListenSettings, limitConnections, type OpenPort, openPort, tlsOptions } from "./port.js";

const HEALTH = /^\/(healthz|readyz)$/;

const notAProxy = () => permissionDenied("This address is not in trustedProxies. Call the server at its public URL");

export async function listenHttp(settings: ListenSettings): Promise<OpenPort> {
  const { listener, trusts, requestTimeoutMs, headersTimeoutMs } = settings;
  const untrustedSockets = new WeakSet<net.Socket>();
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
    if (trusts && untrustedSockets.has(request.socket) && !HEALTH.test(request.url ?? ""))
      refuse(response, notAProxy());
    else listener(request, response);
  };
  const server = secure
    ? https.createServer({ ...timeouts, ...secure }, onRequest)
    : http.createServer(timeouts, onRequest);
  const connections = limitConnections(server, settings);
  server.on(secure ? "secureConnection" : "connection", (socket: net.Socket) => {
    if (trusts?.(socket.remoteAddress ?? "") === false) untrustedSockets.add(socket);
    connections.watch(socket, () => activeResponse(socket)?.req.complete ?? false);
  });
  server.on("clientError", refuseConnection);
  return openPort({ server, connections, address: settings.http }, settings, () => {
    // Polls, so that a connection which is busy now is closed as soon as its response ends.
    const sweep = setInterval(() => server.closeIdleConnections(), 20).unref();
    server.once("close", () => clearInterval(sweep));
  });
}
