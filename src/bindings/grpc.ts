/**
 * The gRPC binding, on node:http2. A2A's calls all send one message, so the protocol comes down to a length prefix and
 * trailers; and credentials must be checked before that message is read, which a gRPC library's handlers cannot do.
 */
import type { IncomingHttpHeaders, OutgoingHttpHeaders, ServerHttp2Stream } from "node:http2";
import type { EventStream } from "../engine/service.js";
import { decode } from "../protocol/binary/decode.js";
import { encode } from "../protocol/binary/encode.js";
import { encodeStatus, STATUS_TRAILER } from "../protocol/binary/status.js";
import { A2AError, ERRORS, GRPC_STATUS } from "../protocol/errors.js";
import { OPERATIONS, type Operation } from "../protocol/operations.js";
import { Admission, certificateOf } from "./admission.js";
import { cutOff, decompress, readBody } from "./body.js";
import type { Endpoint } from "./endpoint.js";

const BY_PATH = new Map(Object.values<Operation>(OPERATIONS).map((operation) => [operation.grpcPath, operation]));
const OK = { "grpc-status": "0" };
/** A flag for compression, and a 32-bit length. */
const PREFIX = 5;
/** Clients drop trailers past about 8 KiB, and the message is in them three times, escaped. */
const MESSAGE_LENGTH = 512;

const ignore = () => {};
const notOneMessage = () => new A2AError("INVALID_REQUEST", "A call must send exactly one message");

/** Gives the listener for an HTTP/2 server's streams. */
export function grpcBinding(endpoint: Endpoint, requestTimeoutMs: number) {
  return (stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void =>
    void new GrpcExchange(endpoint, stream, headers).serve(requestTimeoutMs);
}

/** One call. */
class GrpcExchange extends Admission {
  readonly #stream: ServerHttp2Stream;

  constructor(endpoint: Endpoint, stream: ServerHttp2Stream, headers: IncomingHttpHeaders) {
    const { ":path": url = "", ":method": method = "", ":authority": host } = headers;
    const { session } = stream;
    headers.host = host;
    const peerCertificate = () =>
      session?.encrypted && !session.destroyed ? certificateOf(session.socket) : undefined;
    super(endpoint, { binding: "GRPC", method, url, headers, peerCertificate }, BY_PATH.get(url));
    this.#stream = stream.on("error", ignore);
    this.onLeave = (listener) => (stream.destroyed ? listener() : void stream.once("close", listener));
  }

  /** Never rejects. */
  async serve(requestTimeoutMs: number): Promise<void> {
    const { operation, incoming, endpoint } = this;
    try {
      if (!operation || incoming.method !== "POST")
        throw new A2AError("METHOD_NOT_FOUND", "A2AService has no such method");
      if (!incoming.headers["content-type"]?.startsWith("application/grpc")) {
        throw new A2AError("UNSUPPORTED_MEDIA_TYPE", "Content-Type must be application/grpc");
      }
      const authenticating = this.authenticate();
      if (authenticating) await authenticating;
      const message = await this.#receive(requestTimeoutMs);
      const verifying = this.verify(message);
      if (verifying) await verifying;
      this.negotiate();
      const result = await this.invoke(operation, decode(operation.request, message, endpoint.limits));
      if (operation.streaming) return void this.#relay(operation, result as EventStream);
      const bytes = framed([encode(operation.response, result as object | undefined)]);
      this.#begin({});
      this.#end(OK, bytes);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** The call's one message, decompressed. */
  async #receive(timeoutMs: number): Promise<Buffer> {
    const limit = this.endpoint.limits.bodyBytes;
    const timer = setTimeout(() => this.#respondWith(cutOff()), timeoutMs);
    const length = (start: Buffer) => (start.length < PREFIX ? 0 : start.readUInt32BE(1));
    const body = await readBody(this.#stream, { limit, framing: PREFIX, announced: length }).finally(() =>
      clearTimeout(timer),
    );
    if (this.#stream.headersSent) throw cutOff();
    if (!body || body.length !== PREFIX + length(body)) throw notOneMessage();
    const message = body.subarray(PREFIX);
    return body[0] === 0 ? message : decompress(message, String(this.incoming.headers["grpc-encoding"]), limit);
  }

  async #relay({ response }: Operation, events: EventStream): Promise<void> {
    const stream = this.#stream;
    try {
      this.onLeave?.(() => events.close());
      this.#begin({ "last-event-id": events.position });
      for (let batch = await events.next(); batch && !stream.destroyed; batch = await events.next()) {
        const bytes = framed(batch.map((event) => encode(response, event.response)));
        // A write's callback comes when it is flushed, or when the stream is gone.
        if (bytes.length > 0) await new Promise((flushed) => stream.write(bytes, flushed));
      }
      this.#end(OK);
    } catch (error) {
      if (!stream.destroyed) this.#fail(error);
    }
  }

  #begin(headers: OutgoingHttpHeaders): void {
    if (!this.#answerable) return;
    headers["content-type"] = "application/grpc+proto";
    if (this.activated) headers["a2a-extensions"] = this.activated;
    this.#stream.respond(headers, { waitForTrailers: true });
  }

  #end(trailers: OutgoingHttpHeaders, last?: Buffer): void {
    const stream = this.#stream;
    if (this.#answerable) stream.once("wantTrailers", () => stream.sendTrailers(trailers)).end(last);
  }

  get #answerable(): boolean {
    return !this.#stream.destroyed && !this.#stream.closed && !this.#stream.writableEnded;
  }

  #fail(thrown: unknown): void {
    this.#respondWith(this.refuse(thrown));
  }

  #respondWith(error: A2AError): void {
    const stream = this.#stream;
    if (!this.#answerable) return;
    try {
      const trailers = trailersOf(error);
      if (stream.headersSent) this.#end(trailers);
      else stream.respond({ "content-type": "application/grpc+proto", ...trailers }, { endStream: true });
      // Once the answer is out, a client that is still sending is told to stop.
      if (!stream.readableEnded) setImmediate(() => stream.close());
    } catch (err) {
      this.endpoint.log.error({ err }, "An error could not be sent");
      stream.destroy();
    }
  }
}

function framed(messages: Uint8Array[]): Buffer {
  const bytes = Buffer.allocUnsafe(messages.reduce((size, message) => size + PREFIX + message.length, 0));
  let at = 0;
  for (const message of messages) {
    bytes[at] = 0;
    bytes.writeUInt32BE(message.length, at + 1);
    bytes.set(message, at + PREFIX);
    at += PREFIX + message.length;
  }
  return bytes;
}

function trailersOf({ code, message, field, metadata, headers }: A2AError): OutgoingHttpHeaders {
  const short = (text: string) => text.slice(0, MESSAGE_LENGTH).toWellFormed();
  const status = encodeStatus(new A2AError(code, short(message), { field: field && short(field), metadata }));
  return {
    ...headers,
    "grpc-status": GRPC_STATUS[ERRORS[code].status],
    "grpc-message": encodeURI(short(message)),
    [STATUS_TRAILER]: status.toString("base64"),
  };
}
