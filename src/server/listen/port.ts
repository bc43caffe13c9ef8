/** Code shared by the HTTP and gRPC listeners: binding a port, limiting connections, TLS and graceful shutdown. */
import { once } from "node:events";
import type net from "node:net";
import type tls from "node:tls";
import { type Address, formatAddress } from "../../config/index.js";
import { Connections } from "./connections.js";
import type { ListenSettings } from "./options.js";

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
