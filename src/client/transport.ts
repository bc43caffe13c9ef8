/** How HTTP requests leave the client. A server passes its own transport, so that they go through its egress. */
import type { EgressError } from "../egress/errors.js";
import { ClientError, type ResponseHeaders, tooLarge, uncertain, unsent } from "./errors.js";

export interface TransportRequest {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** Milliseconds to the last byte of the response. */
  timeout: number;
  maxBytes: number;
}

/**
 * Sends HTTP requests. It must follow no redirect and must enforce each request's limits. Any error that it throws,
 * other than an EgressError, has `delivery: "unknown"`.
 */
export interface Transport {
  /** Reads the whole response. */
  request(
    url: string,
    request: TransportRequest,
  ): Promise<{ status: number; headers: ResponseHeaders; body: Uint8Array }>;
  /** Streams the response. */
  fetch(url: string, request: TransportRequest): Promise<Response>;
  /** The HTTP proxy that it uses, through which gRPC to the same origin is tunnelled too. */
  proxy?: { url: URL; credentials: string | undefined } | undefined;
}

/** PEM text of a private certificate authority to trust, and of a client certificate to present. Node only. */
export interface TlsOptions {
  ca?: string;
  cert?: string;
  key?: string;
}

export interface NetworkOptions {
  /** Returns the transport for an origin that the client has approved. gRPC uses only its `proxy`. */
  transport?: (origin: string) => Transport;
  tls?: TlsOptions;
  /** Permits plain HTTP and plain gRPC beyond loopback. */
  plaintext?: boolean;
}

export interface Network {
  transport(origin: string): Transport;
  close(): Promise<void>;
}

export type GrpcLibrary = Omit<typeof import("@grpc/grpc-js"), "default">;

/** What differs between Node and a browser. The `#client-platform` import picks one. */
export interface Platform {
  createNetwork(options: NetworkOptions): Network;
  loadGrpc?(): Promise<GrpcLibrary>;
}

const CERTIFICATE = /CERT|^UNABLE_TO_VERIFY|^INVALID_(CA|PURPOSE)$|^HOSTNAME_MISMATCH$/;
const NO_CONNECTION = /^(ECONNREFUSED|UND_ERR_CONNECT_TIMEOUT|ERR_SSL_WRONG_VERSION_NUMBER)$/;

/** Classifies what a transport threw. Only a failure known to come before the first byte counts as `unsent`. */
export function transportError(error: unknown, { signal, maxBytes }: TransportRequest): ClientError {
  if (error instanceof ClientError) return error;
  if (signal?.aborted) return uncertain("ABORTED", "The call was aborted", signal.reason);
  if (!isEgressError(error)) return uncertain("UNREACHABLE", "The request failed", error);
  if (error.code === "REFUSED") return unsent("FOREIGN_ORIGIN", error.message, error);
  if (error.code === "TOO_LARGE") return tooLarge("maxBytes", maxBytes);
  if (error.code !== "UNREACHABLE") return uncertain(error.code, error.message, error);

  const { code = "", syscall } = (error.cause ?? {}) as { code?: string; syscall?: string };
  if (code === "UND_ERR_INVALID_ARG") return unsent("INVALID_OPTION", "A header's name or value is not valid", error);
  // A TLS alert means that the server rejected the client's certificate, possibly after the request was sent.
  if (CERTIFICATE.test(code) && !/ALERT/.test(code)) {
    return unsent("BAD_CERTIFICATE", `${error.message}. For a private authority, set tls.ca`, error);
  }
  const unconnected = syscall === "connect" || syscall === "getaddrinfo" || NO_CONNECTION.test(code);
  return (unconnected ? unsent : uncertain)("UNREACHABLE", error.message, error);
}

export const isEgressError = (error: unknown): error is EgressError =>
  error instanceof Error && error.name === "EgressError";
