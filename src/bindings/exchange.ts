/** What JSON-RPC, REST and Legate's own routes share: one HTTP request and its answer. */
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { pipeline, Readable } from "node:stream";
import { TLSSocket } from "node:tls";
import type { Incoming } from "../gate/session.js";
import type { ProtocolBinding } from "../protocol/card.js";
import { restErrorBody } from "../protocol/error-body.js";
import { type A2AError, ERRORS } from "../protocol/errors.js";
import { VERSIONS } from "../protocol/versions.js";
import { certificateOf } from "./admission.js";
import { type BodyRules, decompress, hasBody, parseBody, readBody, tooLarge } from "./body.js";
import type { Endpoint } from "./endpoint.js";
import { SMALL_BYTES } from "./room.js";
import type { RouteResponse } from "./routes.js";
import { STALL_MS, Transfer } from "./transfer.js";

export interface HttpContext {
  endpoint: Endpoint;
  request: IncomingMessage;
  response: ServerResponse;
}

const A2A_JSON = "application/a2a+json";
/** Parsing holds up every other request, and a few kilobytes of gzip can stand for the largest body. */
const PUBLIC_BODY_BYTES = 16 * 1024;
const SLICE_BYTES = 256 * 1024;

/** Speaks REST. The JSON-RPC binding overrides how results and errors are wrapped. */
export class Exchange extends Transfer {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;

  constructor({ endpoint, request, response }: HttpContext, binding: ProtocolBinding = "HTTP+JSON") {
    super(endpoint, incomingOf(request, binding));
    this.request = request;
    this.response = response;
    this.onLeave = (listener) => (response.closed ? listener() : response.on("close", listener));
  }

  /** Checks the credentials, and only then reads the body. Gives its JSON, or `undefined` if there is none. */
  async receive(access: "public" | "vouched" | "private" = "private"): Promise<unknown> {
    const { request } = this;
    const { limits, room } = this.endpoint;
    const limit = access === "public" ? Math.min(limits.bodyBytes, PUBLIC_BODY_BYTES) : limits.bodyBytes;
    const authenticating = access === "private" && this.authenticate();
    if (authenticating) await authenticating;
    const announced = Number(request.headers["content-length"]) || undefined;
    if (announced && announced > limit) throw tooLarge(limit);
    const encoding = request.headers["content-encoding"]?.toLowerCase() || "identity";
    const compressed = encoding !== "identity";
    const rules: BodyRules = {
      limit,
      compressed,
      room,
      announced: () => announced,
      makeRoom: (bytes) => this.makeRoom(bytes),
    };
    const sent = hasBody(request) ? await readBody(request, rules) : undefined;
    const verifying = access === "private" && this.verify(sent);
    if (verifying) await verifying;
    if (!sent) return undefined;
    const body = compressed ? await decompress(sent, encoding, rules) : sent;
    this.arrived(body.length);
    return parseBody(body, request.headers["content-type"], limits);
  }

  resultText(result: unknown): string {
    return JSON.stringify(result ?? {});
  }

  errorText(error: A2AError): string {
    return JSON.stringify(restErrorBody(error));
  }

  protected errorStatus(error: A2AError): number {
    return ERRORS[error.code].http;
  }

  /** Some clients cannot read the A2A type, so it goes only to those that name it. */
  protected contentType(): string {
    const { accept, "content-type": sent } = this.request.headers;
    return accept?.includes(A2A_JSON) || sent?.includes(A2A_JSON) ? A2A_JSON : "application/json";
  }

  writeHead(status: number, headers: OutgoingHttpHeaders): void {
    this.release();
    if (this.activated) headers[VERSIONS[this.version].extensionsHeader.name] = this.activated;
    this.response.writeHead(status, headers);
  }

  answer(result: unknown): void {
    this.#send(200, this.resultText(result), {});
  }

  /** Sends a route's own answer. A public one counts against no one, or anybody could hold up the anonymous callers. */
  respond({ status, headers, body }: RouteResponse, { counted }: { counted: boolean }): void {
    const { response } = this;
    this.release();
    response.statusCode = status;
    response.setHeaders(new Headers({ "x-content-type-options": "nosniff", ...headers }));
    if (body instanceof Readable) {
      // A stream is read only as it is sent, so it counts as one slice.
      this.#pour(body, counted ? SLICE_BYTES : 0);
    } else if (body.length > SMALL_BYTES) {
      const bytes = typeof body === "string" ? Buffer.from(body) : body;
      response.setHeader("content-length", bytes.length);
      this.#pour(sliced(bytes), counted ? bytes.length : 0);
    } else {
      response.end(body);
    }
  }

  /** Answers with an error, or cuts the connection if that cannot be done any more. Never throws. */
  fail(thrown: unknown): void {
    const error = this.refuse(thrown);
    try {
      this.sendError(error);
    } catch (err) {
      this.endpoint.log.error({ err }, "An error could not be sent");
      this.response.destroy();
    }
  }

  protected sendError(error: A2AError): void {
    this.#send(this.errorStatus(error), this.errorText(error), errorHeaders(error));
  }

  #send(status: number, text: string, headers: OutgoingHttpHeaders): void {
    headers["content-type"] = this.contentType();
    // A shared cache knows nothing of API keys, cookies or certificates.
    if (this.request.method !== "POST") headers["cache-control"] = "no-store";
    // Node would join a string to the headers, and so copy it twice.
    const body = text.length > SMALL_BYTES ? Buffer.from(text) : text;
    headers["content-length"] = Buffer.byteLength(body);
    this.writeHead(status, headers);
    if (typeof body === "string") this.response.end(body);
    else this.#pour(sliced(body), body.length);
  }

  /** Sends a body as fast as the caller reads it. Until then the caller owes `bytes`. */
  #pour(body: Readable, bytes: number): void {
    // A pipelined response that is still waiting its turn hears nothing of a disconnect, but the socket does.
    const { request, response } = this;
    const { socket } = request;
    if (socket.destroyed) return void body.destroy();
    const paid = this.owe(bytes);
    const done = () => {
      socket.off("close", done);
      body.destroy();
      paid?.();
    };
    socket.on("close", done);
    response.on("finish", done).setTimeout(STALL_MS, () => socket.destroy());
    pipeline(body, response, (err) => {
      if (!err || err.code === "ERR_STREAM_PREMATURE_CLOSE") return;
      // An outage is no fault of this server's, and the caller can ask again.
      this.endpoint.log[err.code === "UNAVAILABLE" ? "warn" : "error"]({ err }, "A response failed midway");
    });
  }
}

/** In slices: TLS would encrypt all of it at once, and show no progress until the last byte was read. */
function sliced(bytes: Uint8Array): Readable {
  const sliceAt = (_: unknown, index: number) => bytes.subarray(index * SLICE_BYTES, (index + 1) * SLICE_BYTES);
  return Readable.from(Array.from({ length: Math.ceil(bytes.length / SLICE_BYTES) }, sliceAt));
}

/** RFC 9110 wants a challenge with every 401. */
export function errorHeaders({ code, headers }: A2AError): OutgoingHttpHeaders {
  return code === "UNAUTHENTICATED" ? { "www-authenticate": 'Bearer realm="legate"', ...headers } : { ...headers };
}

function incomingOf(request: IncomingMessage, binding: ProtocolBinding): Incoming {
  const { method = "GET", url = "/", headers, socket } = request;
  if (!(socket instanceof TLSSocket)) return { binding, method, url, headers, request };
  const peerCertificate = () => certificateOf(socket);
  return { binding, method, url, headers, request, peerCertificate };
}
