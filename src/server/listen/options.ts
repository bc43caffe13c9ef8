import type http from "node:http";
import type { Endpoint } from "../../bindings/endpoint.js";
import type { Address } from "../../config/index.js";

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

/** The options, with their defaults filled in. */
export type ListenSettings = ListenOptions & { requestTimeoutMs: number; headersTimeoutMs: number; graceMs: number };
