import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { pipeline, Readable } from "node:stream";
import { TLSSocket } from "node:tls";
import type { Incoming } from "../gate/session.js";
import type { ProtocolBinding } from "../protocol/card.js";
import type { JsonRpcId } from "../protocol/error-body.js";
import type { A2AError } from "../protocol/errors.js";
import { LargeText } from "../protocol/large-text.js";
import { type ProtocolVersion, VERSIONS } from "../protocol/versions.js";
import { type BodyRules, decompress, hasBody, parseBody, readBody, tooLarge } from "./body.js";
import { CallMemory, STALL_MS } from "./call-memory.js";
import type { Endpoint } from "./endpoint.js";
import { InboundCall, verifiedCertificate } from "./inbound-call.js";
import { SMALL_BYTES } from "./memory-budget.js";
import type { RouteResponse } from "./routes.js";

export interface HttpContext {
  endpoint: Endpoint;
  request: IncomingMessage;
  response: ServerResponse;
}

/** How a binding writes results and errors. The two `Text` functions also write the events of a stream. */
export interface ResponseFormat {
  binding: ProtocolBinding;
  version: ProtocolVersion;
  resultText(exchange: HttpExchange, result: unknown): string;
  errorText(exchange: HttpExchange, error: A2AError): string;
  sendResult(exchange: HttpExchange, result: unknown): void;
  sendError(exchange: HttpExchange, error: A2AError): void;
}

/** The limit for a body without credentials. Parsing blocks the event loop, and a little gzip can expand to a lot. */
const PUBLIC_BODY_BYTES = 16 * 1024;
const SLICE_BYTES = 256 * 1024;

/** One HTTP request and its response. JSON-RPC, REST and Legate's own routes all read and write through this class. */
export class HttpExchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly format: ResponseFormat;
  readonly call: InboundCall;
  readonly memory: CallMemory;
  /** The JSON-RPC request id, or null until it has been read. */
  rpcId: JsonRpcId = null;
  /** Whether this is a JSON-RPC notification, which must get no response body. */
  isNotification = false;

  constructor({ endpoint, request, response }: HttpContext, format: ResponseFormat) {
    this.request = request;
    this.response = response;
    this.format = format;
    this.call = new InboundCall(endpoint, {
      incoming: toIncoming(request, format.binding),
      version: format.version,
      onLeave: (listener) => (response.closed ? listener() : response.on("close", listener)),
    });
    this.memory = new CallMemory(this.call);
  }

  /** Authenticates before reading the body. Returns the parsed JSON, or `undefined` if there is no body. */
  async receive(access: "public" | "signed-url" | "private" = "private"): Promise<unknown> {
    const { request, call, memory } = this;
    const { limits, memoryBudget } = call.endpoint;
    const limit = access === "public" ? Math.min(limits.bodyBytes, PUBLIC_BODY_BYTES) : limits.bodyBytes;
    const authenticating = access === "private" && call.authenticate();
    if (authenticating) await authenticating;
    const declaredLength = Number(request.headers["content-length"]) || undefined;
    if (declaredLength && declaredLength > limit) throw tooLarge(limit);
    const encoding = request.headers["content-encoding"]?.toLowerCase() || "identity";
    const compressed = encoding !== "identity";
    const rules: BodyRules = {
      limit,
      compressed,
      memoryBudget,
      declaredLength: () => declaredLength,
      reserveMemory: (bytes) => memory.reserve(bytes),
    };
    const sent = hasBody(request) ? await readBody(request, rules) : undefined;
    const verifying = access === "private" && call.verify(sent);
    if (verifying) await verifying;
    if (!sent) return undefined;
    const body = compressed ? await decompress(sent, encoding, rules) : sent;
    memory.bodyReceived(body.length);
    return parseBody(body, request.headers["content-type"], limits);
  }

  writeHead(status: number, headers: OutgoingHttpHeaders): void {
    const { activeExtensions, version } = this.call;
    this.memory.release();
    if (activeExtensions) headers[VERSIONS[version].extensionsHeader.name] = activeExtensions;
    this.response.writeHead(status, headers);
  }

  /** Sends a route's response. A public route's is not `counted` as unread, or anyone could block all anonymous callers. */
  respond({ status, headers, body }: RouteResponse, { counted }: { counted: boolean }): void {
    const { response } = this;
    this.memory.release();
    response.statusCode = status;
    response.setHeaders(new Headers({ "x-content-type-options": "nosniff", ...headers }));
    if (body instanceof Readable) {
      // A stream is read only as it is sent, so it counts as one slice.
      this.#pipeBody(body, counted ? SLICE_BYTES : 0);
    } else if (body.length > SMALL_BYTES) {
      const bytes = typeof body === "string" ? Buffer.from(body) : body;
      response.setHeader("content-length", bytes.length);
      this.#pipeBody(streamInSlices(bytes), counted ? bytes.length : 0);
    } else {
      response.end(body);
    }
  }

  /** Frees the request's memory, records the failure, and returns the error to send. */
  refuse(thrown: unknown): A2AError {
    this.memory.release();
    return this.call.refuse(thrown);
  }

  /** Sends an error response, or closes the connection if it is too late for one. Never throws. */
  fail(thrown: unknown): void {
    const error = this.refuse(thrown);
    try {
      this.format.sendError(this, error);
    } catch (err) {
      this.call.endpoint.log.error({ err }, "An error could not be sent");
      this.response.destroy();
    }
  }

  send(status: number, text: string | LargeText, headers: OutgoingHttpHeaders): void {
    // A shared cache would not know that an API key, cookie or certificate made this response private.
    if (this.request.method !== "POST") headers["cache-control"] = "no-store";
    // Node would concatenate a string body with the headers, which copies a large body twice.
    const body = typeof text === "string" && text.length > SMALL_BYTES ? Buffer.from(text) : text;
    const bytes = typeof body === "string" ? Buffer.byteLength(body) : body.byteLength;
    headers["content-length"] = bytes;
    this.writeHead(status, headers);
    if (typeof body === "string") this.response.end(body);
    else this.#pipeBody(body instanceof LargeText ? Readable.from(body.slices()) : streamInSlices(body), bytes);
  }

  /** Streams a body at the client's pace, and counts `bytes` as unread until it is sent. */
  #pipeBody(body: Readable, bytes: number): void {
    // Listen on the socket: a pipelined response that is still queued gets no close event.
    const { request, response } = this;
    const { socket } = request;
    if (socket.destroyed) return void body.destroy();
    const markRead = this.memory.trackUnread(bytes);
    const done = () => {
      socket.off("close", done);
      body.destroy();
      markRead?.();
    };
    socket.on("close", done);
    response.on("finish", done).setTimeout(STALL_MS, () => socket.destroy());
    pipeline(body, response, (err) => {
      if (!err || err.code === "ERR_STREAM_PREMATURE_CLOSE") return;
      // A storage outage is not a bug, and the caller can retry.
      this.call.endpoint.log[err.code === "UNAVAILABLE" ? "warn" : "error"]({ err }, "A response failed midway");
    });
  }
}

/** Given one large write, TLS would encrypt it all at once and report no progress until the last byte was read. */
function streamInSlices(bytes: Uint8Array): Readable {
  const sliceAt = (_: unknown, index: number) => bytes.subarray(index * SLICE_BYTES, (index + 1) * SLICE_BYTES);
  return Readable.from(Array.from({ length: Math.ceil(bytes.length / SLICE_BYTES) }, sliceAt));
}

/** RFC 9110 requires a challenge with every 401. */
export function errorHeaders({ code, headers }: A2AError): OutgoingHttpHeaders {
  return code === "UNAUTHENTICATED" ? { "www-authenticate": 'Bearer realm="legate"', ...headers } : { ...headers };
}

function toIncoming(request: IncomingMessage, binding: ProtocolBinding): Incoming {
  const { method = "GET", url = "/", headers, socket } = request;
  if (!(socket instanceof TLSSocket)) return { binding, method, url, headers, request };
  const peerCertificate = () => verifiedCertificate(socket);
  return { binding, method, url, headers, request, peerCertificate };
}
