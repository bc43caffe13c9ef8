/** Opens the HTTP and gRPC listeners, and closes them gracefully. */
import { once } from "node:events";
import http from "node:http";
import type { Http2Session, Http2Stream } from "node:http2";
import https from "node:https";
import net from "node:net";
import type tls from "node:tls";
import type { Endpoint } from "../bindings/endpoint.js";
import { refuseConnection, responseOn } from "../bindings/http.js";
import { refuse } from "../bindings/refuse.js";
import { A2AError } from "../protocol/errors.js";
import { Connections } from "./connections.js";

export interface Address {
  host: string;
  /** 0 takes any free port. */
  port: number;
}

export interface ListenOptions {
  /** Serves HTTP. */
  listener: http.RequestListener;
  /** Served over gRPC. */
  endpoint: Endpoint;
  http: Address;
  grpc?: Address | undefined;
  /** PEM contents, for both listeners. With `clientCa`, clients are asked for a certificate but need not have one. */
  tls?: { cert: string | Buffer; key: string | Buffer; clientCa?: string | Buffer | undefined } | undefined;
  /** Whether an address may call. One that may not gets only the health checks. */
  trusts?: ((ip: string) => boolean) | undefined;
  /** How long a request may take to arrive in full. 60 s by default. */
  requestTimeoutMs?: number | undefined;
  /** Connections open at once on each listener, and calls at once on a gRPC connection. */
  maxConnections?: number | undefined;
  /** How long `close` waits for responses in flight. 2 s by default. */
  graceMs?: number | undefined;
}

export interface Listening {
  /** The HTTP origin, such as `http://127.0.0.1:4100`. */
  url: string;
  /** `host:port`, if gRPC is served. */
  grpcAddress: string | undefined;
  /** Stops accepting, lets responses in flight finish within `graceMs`, then closes every connection. */
  close(): Promise<void>;
}

/** A listener could not be opened. `code` is the system's, such as EADDRINUSE. */
export class ListenError extends Error {
  override readonly name = "ListenError";
  readonly code: string | undefined;

  constructor(address: Address, cause: NodeJS.ErrnoException) {
    const reason =
      cause.code === "EADDRINUSE" ? "the address is in use. Free it or choose another port" : cause.message;
    super(`Cannot listen on ${authority(address)}: ${reason}`, { cause });
    this.code = cause.code;
  }
}

interface Listener {
  authority: string;
  close(): Promise<void>;
}

interface Port {
  server: net.Server;
  connections: Connections;
  address: Address;
}

type Settings = ListenOptions & { requestTimeoutMs: number; headersTimeoutMs: number; graceMs: number };

/** Longer than the 60 s for which common load balancers keep an idle connection. */
const KEEP_ALIVE_MS = 72_000;
/** A gRPC connection this quiet takes no new calls, and closes once its streams have ended. */
const IDLE_GRPC_MS = 300_000;
const HEADERS_TIMEOUT_MS = 20_000;
const BACKLOG = 4096;
const HEALTH = /^\/(healthz|readyz)$/;

const notAProxy = () =>
  new A2AError("PERMISSION_DENIED", "This address is not in trustedProxies. Call the server at its public URL");

export async function listen(options: ListenOptions): Promise<Listening> {
  const { requestTimeoutMs = 60_000, graceMs = 2000 } = options;
  const headersTimeoutMs = Math.min(requestTimeoutMs, HEADERS_TIMEOUT_MS);
  const settings = { ...options, requestTimeoutMs, headersTimeoutMs, graceMs };
  const web = await listenHttp(settings);
  try {
    const grpc = options.grpc && (await listenGrpc(settings, options.grpc));
    let closing: Promise<unknown> | undefined;
    return {
      url: `${options.tls ? "https" : "http"}://${web.authority}`,
      grpcAddress: grpc?.authority,
      async close() {
        closing ??= Promise.all([web.close(), grpc?.close()]);
        await closing;
      },
    };
  } catch (error) {
    await web.close();
    throw error;
  }
}

async function listenHttp(settings: Settings): Promise<Listener> {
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
    // RFC 9112, section 3.2.2: a server takes a whole URL as well as a path.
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
    // A connection that was busy at first is closed as soon as its response is done.
    const sweep = setInterval(() => server.closeIdleConnections(), 20).unref();
    server.once("close", () => clearInterval(sweep));
  });
}

async function listenGrpc(settings: Settings, address: Address): Promise<Listener> {
  const [{ grpcBinding }, http2] = await Promise.all([import("../bindings/grpc.js"), import("node:http2")]);
  const secure = tlsOptions(settings);
  const options = {
    // In MB. Streams are read at their clients' pace, but one answer can be as large as a task's whole output.
    maxSessionMemory: 4096,
    settings: settings.maxConnections ? { maxConcurrentStreams: settings.maxConnections } : {},
    // With heartbeats off, only TCP can find that the client of a quiet stream is gone.
    keepAlive: true,
    keepAliveInitialDelay: KEEP_ALIVE_MS,
  };
  const server = secure ? http2.createSecureServer({ ...options, ...secure }) : http2.createServer(options);
  const connections = connectionsOf(server, settings);
  const sessions = new Set<Http2Session>();
  const { heartbeatMs } = settings.endpoint;
  server.on("stream", grpcBinding(settings.endpoint, settings.requestTimeoutMs));
  server.on("session", (session: Http2Session) => {
    if (settings.trusts?.(session.socket.remoteAddress ?? "") === false) return session.destroy();
    let calls = 0;
    const onEnd = () => calls--;
    const unused = setTimeout(() => session.destroy(), settings.headersTimeoutMs);
    const beat = () => {
      if (calls === 0 || session.destroyed) return;
      // A closed session sends no PING, so one with calls must not go idle.
      session.setTimeout(IDLE_GRPC_MS);
      session.ping(() => {});
    };
    const heartbeat = heartbeatMs ? setInterval(beat, heartbeatMs).unref() : undefined;
    sessions.add(session);
    connections.watch(session.socket, () => calls > 0);
    session.once("stream", () => clearTimeout(unused));
    session.on("stream", (stream: Http2Stream) => {
      calls++;
      stream.on("close", onEnd);
    });
    // `close` alone would wait for ever for headers that were begun and never finished.
    session.setTimeout(IDLE_GRPC_MS, () => (calls > 0 ? session.close() : session.destroy()));
    session.on("close", () => {
      clearTimeout(unused);
      clearInterval(heartbeat);
      sessions.delete(session);
    });
  });
  return open({ server, connections, address }, settings, () => {
    for (const session of sessions) session.close();
  });
}

/** A connection is counted before HTTP/2 or TLS takes it. */
function connectionsOf(server: net.Server, { maxConnections }: Settings): Connections {
  const connections = new Connections(maxConnections);
  const [take] = server.listeners("connection") as [(socket: net.Socket) => void];
  server.off("connection", take).on("connection", (socket) => connections.add(socket) && take.call(server, socket));
  return connections;
}

function tlsOptions({ tls, headersTimeoutMs }: Settings): tls.TlsOptions | undefined {
  if (!tls) return undefined;
  const { cert, key, clientCa: ca } = tls;
  // An unverified certificate gets through the handshake, but `Incoming.peerCertificate` never shows it.
  return { cert, key, ca, requestCert: Boolean(ca), rejectUnauthorized: false, handshakeTimeout: headersTimeoutMs };
}

/** `drain` asks the server's connections to end once their work is done. */
async function open({ server, connections, address }: Port, settings: Settings, drain: () => void): Promise<Listener> {
  try {
    await once(server.listen({ host: address.host, port: address.port, backlog: BACKLOG }), "listening");
  } catch (error) {
    throw new ListenError(address, error as NodeJS.ErrnoException);
  }
  server.on("error", (err) => settings.endpoint.log.error({ err }, "A connection could not be accepted"));
  return {
    authority: authority({ host: address.host, port: (server.address() as net.AddressInfo).port }),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      drain();
      const deadline = setTimeout(() => connections.destroy(), settings.graceMs);
      await closed;
      clearTimeout(deadline);
    },
  };
}

function authority({ host, port }: Address): string {
  return net.isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}
