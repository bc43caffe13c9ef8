/** Code shared by the HTTP and gRPC listeners: binding a port, limiting connections, TLS and graceful shutdown. */
import { once } from "node:events";
import type http from "node:http";
import type net from "node:net";
import type tls from "node:tls";
import type { Endpoint } from "../../bindings/endpoint.js";
import { type Address, formatAddress } from "../../config/index.js";
import { Connections } from "./connections.js";

export interface ListenOptions {
  /** Serves HTTP. */
  listener: http.RequestListener;
  /** Served over gRPC. */
  endpoint: Endpoint;
  http: Address;
  grpc?: Address | undefined;
  /** PEM contents, for both listeners. With `clientCa`, clients are asked for a certificate but need not have one. */
  tls?: { cert: string | Buffer; key: string | Buffer; clientCa?: string | Buffer | undefined } | undefined;
  /** Whether an address may call. Other addresses get only the health checks. */
  trusts?: ((ip: string) => boolean) | undefined;
  /** How long a request may take to arrive in full. 60 s by default. */
  requestTimeoutMs?: number | undefined;
  /** The most connections on each listener, and the most concurrent calls on one gRPC connection. */
  maxConnections?: number | undefined;
  /** How long `close` waits for responses in flight. 2 s by default. */
  graceMs?: number | undefined;
}

export type ListenSettings = ListenOptions & { requestTimeoutMs: number; headersTimeoutMs: number; graceMs: number };

/** A listener could not be opened. `code` is the system's, such as EADDRINUSE. */
class ListenError extends Error {
  override readonly name = "ListenError";
  readonly code: string | undefined;

  constructor(address: Address, cause: NodeJS.ErrnoException) {
    const reason =
      cause.code === "EADDRINUSE" ? "the address is in use. Free it or choose another port" : cause.message;
    super(`Cannot listen on ${formatAddress(address)}: ${reason}`, { cause });
    this.code = cause.code;
  }
}

export interface OpenPort {
  authority: string;
  close(): Promise<void>;
}

interface Port {
  server: net.Server;
  connections: Connections;
  address: Address;
}

/** Longer than the 60 s for which common load balancers keep an idle connection. */
export const KEEP_ALIVE_MS = 72_000;
const BACKLOG = 4096;

/** Puts the connection limit in front of the server's own handler, so that it applies before TLS or HTTP/2 starts. */
export function limitConnections(server: net.Server, { maxConnections }: ListenSettings): Connections {
  const connections = new Connections(maxConnections);
  const [take] = server.listeners("connection") as [(socket: net.Socket) => void];
  server.off("connection", take).on("connection", (socket) => connections.add(socket) && take.call(server, socket));
  return connections;
}

export function tlsOptions({ tls, headersTimeoutMs }: ListenSettings): tls.TlsOptions | undefined {
  if (!tls) return undefined;
  const { cert, key, clientCa: ca } = tls;
  // An unverified certificate passes the handshake, but is never exposed as `Incoming.peerCertificate`.
  return { cert, key, ca, requestCert: Boolean(ca), rejectUnauthorized: false, handshakeTimeout: headersTimeoutMs };
}

/** Binds the port. On close, `drain` must ask the server's connections to end once their work is done. */
export async function openPort(
  { server, connections, address }: Port,
  settings: ListenSettings,
  drain: () => void,
): Promise<OpenPort> {
  try {
    await once(server.listen({ host: address.host, port: address.port, backlog: BACKLOG }), "listening");
  } catch (error) {
    throw new ListenError(address, error as NodeJS.ErrnoException);
  }
  server.on("error", (err) => settings.endpoint.log.error({ err }, "A connection could not be accepted"));
  return {
    authority: formatAddress({ host: address.host, port: (server.address() as net.AddressInfo).port }),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      drain();
      const deadline = setTimeout(() => connections.destroy(), settings.graceMs);
      await closed;
      clearTimeout(deadline);
    },
  };
}
