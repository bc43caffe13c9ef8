/**
 * The gRPC binding, written directly on node:http2. Credentials must be checked before the request message is read,
 * which a gRPC library's handlers cannot do. Every A2A call sends one message, so only length prefixes and trailers are
 * needed.
 */
import { constants, type IncomingHttpHeaders, type OutgoingHttpHeaders, type ServerHttp2Stream } from "node:http2";
import type { EventStream, StreamEvent } from "../engine/service.js";
import { decode } from "../protocol/binary/decode.js";
import { encodeFrames } from "../protocol/binary/encode.js";
import { encodeStatus, STATUS_TRAILER } from "../protocol/binary/status.js";
import { PREFIX } from "../protocol/binary/wire.js";
import { A2AError, ERRORS, GRPC_STATUS } from "../protocol/errors.js";
import { OPERATIONS, type Operation } from "../protocol/operations.js";
import { freeBuffer } from "../store/free-buffer.js";
import { decompress, ENCODINGS, incompleteRequest, isEncoding, readBody } from "./body.js";
import { CallMemory, STALL_MS } from "./call-memory.js";
import type { Endpoint } from "./endpoint.js";
import { HEALTH_CHECK, serveHealthCheck } from "./grpc-health.js";
import { parseGrpcTimeout } from "./grpc-timeout.js";
import { InboundCall, verifiedCertificate } from "./inbound-call.js";

const BY_PATH = new Map(Object.values<Operation>(OPERATIONS).map((operation) => [operation.grpcPath, operation]));
const OK = { "grpc-status": "0" };
const TIMED_OUT = { "grpc-status": GRPC_STATUS.DEADLINE_EXCEEDED, "grpc-message": "The call's deadline has passed" };
const GRPC_TYPE = /^application\/grpc(\+proto)?\s*(;|$)/i;
/** A request message that takes longer than this to arrive counts as slow. */
const SLOW_AFTER_MS = 1000;
/** The limit on one caller's slow messages. HTTP/2 lets it start any number, and each buffers what has arrived. */
const MAX_SLOW_MESSAGES = 1000;
/** Clients drop trailers over about 8 KiB, and an error's message appears in them three times, escaped. */
const MAX_ERROR_LENGTH = 512;

const ignore = () => {};
const readFrameLength = (start: Buffer) => (start.length < PREFIX ? undefined : start.readUInt32BE(1));
const tooManySlowMessages = () =>
  new A2AError(
    "RATE_LIMITED",
    `${MAX_SLOW_MESSAGES} of this caller's messages are still arriving. Finish those first`,
    {
      headers: { "retry-after": "1" },
    },
  );
/** gRPC requires UNIMPLEMENTED here, with the list of supported encodings. */
const unknownEncoding = () =>
  new A2AError("METHOD_NOT_FOUND", `A compressed message needs a grpc-encoding out of ${ENCODINGS}`, {
    headers: { "grpc-accept-encoding": `identity,${ENCODINGS}` },
  });
const notOneMessage = () => new A2AError("INVALID_REQUEST", "A call must send exactly one message");

/** State shared by all calls on one listener. */
interface GrpcListenerState {
  requestTimeoutMs: number;
  /** The number of slow messages still arriving, by caller. */
  slowMessages: Map<string, number>;
}

export function createGrpcListener(endpoint: Endpoint, requestTimeoutMs: number) {
  const state = { requestTimeoutMs, slowMessages: new Map<string, number>() };
  return (stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void => {
    if (headers[":path"] === HEALTH_CHECK) void serveHealthCheck(endpoint, stream);
    else void new GrpcExchange(endpoint, stream, headers).serve(state);
  };
}

/** One gRPC call: its HTTP/2 stream, its request message, and its response or events. */
class GrpcExchange {
  readonly #call: InboundCall;
  readonly #memory: CallMemory;
  readonly #stream: ServerHttp2Stream;

  constructor(endpoint: Endpoint, stream: ServerHttp2Stream, headers: IncomingHttpHeaders) {
    const { ":path": url = "", ":method": method = "", ":authority": host } = headers;
    const { session } = stream;
    headers.host = host;
    const peerCertificate = () =>
      session?.encrypted && !session.destroyed ? verifiedCertificate(session.socket) : undefined;
    const onLeave = (listener: () => void) => (stream.destroyed ? listener() : void stream.on("close", listener));
    this.#call = new InboundCall(endpoint, {
      incoming: { binding: "GRPC", method, url, headers, peerCertificate },
      onLeave,
    });
    this.#call.operation = BY_PATH.get(url);
    this.#memory = new CallMemory(this.#call);
    this.#stream = stream.on("error", ignore);
    const timeout = parseGrpcTimeout(headers["grpc-timeout"]);
    if (timeout === undefined) return;
    const timer = setTimeout(() => this.#timeOut(), timeout);
    onLeave(() => clearTimeout(timer));
  }

  /** Never rejects. */
  async serve(state: GrpcListenerState): Promise<void> {
    const { operation, incoming } = this.#call;
    try {
      if (!GRPC_TYPE.test(incoming.headers["content-type"] ?? "")) {
        // Use HTTP 415, since a client that does not speak gRPC would take the usual 200 for success.
        const headers = { ":status": "415" };
        throw new A2AError("UNSUPPORTED_MEDIA_TYPE", "Content-Type must be application/grpc", { headers });
      }
      if (!operation || incoming.method !== "POST")
        throw new A2AError("METHOD_NOT_FOUND", "A2AService has no such method");
      const authenticating = this.#call.authenticate();
      if (authenticating) await authenticating;
      const result = await this.#memory.invoke(operation, await this.#receive(operation, state));
      if (operation.streaming) return void this.#streamEvents(operation, result as EventStream);
      const bytes = encodeFrames(operation.response, [result as object | undefined]);
      this.#begin({});
      this.#trackUnread(bytes.length);
      this.#end(OK, bytes);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Reads and decodes the request. A separate method, so that the raw bytes are freed before the service runs. */
  async #receive({ request }: Operation, state: GrpcListenerState): Promise<unknown> {
    const { limits, memoryBudget } = this.#call.endpoint;
    const limit = limits.bodyBytes;
    const encoding = String(this.#call.incoming.headers["grpc-encoding"] ?? "identity");
    const reserveMemory = (bytes: number) => this.#memory.reserve(bytes);
    const rules = {
      limit,
      framing: PREFIX,
      compressed: encoding !== "identity",
      declaredLength: readFrameLength,
      reserveMemory,
      memoryBudget,
    };
    const stopReadTimeout = this.#startReadTimeout(state);
    let body: Buffer | undefined;
    try {
      body = await readBody(this.#stream, rules);
    } finally {
      stopReadTimeout();
    }
    if (this.#stream.headersSent) throw incompleteRequest();
    if (!body || readFrameLength(body) !== body.length - PREFIX) throw notOneMessage();
    if (body[0] !== 0 && !isEncoding(encoding)) throw unknownEncoding();
    const sent = body.subarray(PREFIX);
    const message = body[0] === 0 ? sent : await decompress(sent, encoding, rules);
    this.#memory.bodyReceived(message.length);
    const verifying = this.#call.verify(message);
    if (verifying) await verifying;
    // The deadline may have passed since the message arrived.
    if (this.#stream.headersSent) throw incompleteRequest();
    this.#call.negotiate();
    const { depth, parts, objects } = limits;
    const decoded = decode(request, message, { depth, parts, objects, exact: true });
    freeBuffer(message);
    return decoded;
  }

  /** Fails the call if its message times out or its caller has too many slow ones. Returns a function to stop that. */
  #startReadTimeout({ requestTimeoutMs, slowMessages }: GrpcListenerState): () => void {
    const slowAfterMs = Math.min(SLOW_AFTER_MS, requestTimeoutMs / 2);
    let counted = false;
    let timer = setTimeout(() => {
      const others = slowMessages.get(this.#call.caller) ?? 0;
      if (others >= MAX_SLOW_MESSAGES) return this.#sendStatus(tooManySlowMessages());
      counted = true;
      slowMessages.set(this.#call.caller, others + 1);
      timer = setTimeout(() => this.#sendStatus(incompleteRequest()), requestTimeoutMs - slowAfterMs);
    }, slowAfterMs);
    return () => {
      clearTimeout(timer);
      if (!counted) return;
      const others = (slowMessages.get(this.#call.caller) ?? 1) - 1;
      if (others > 0) slowMessages.set(this.#call.caller, others);
      else slowMessages.delete(this.#call.caller);
    };
  }

  async #streamEvents({ response }: Operation, events: EventStream): Promise<void> {
    const stream = this.#stream;
    try {
      this.#call.onLeave(() => events.close());
      this.#begin({ "last-event-id": events.position });
      // Do not store the batch in a variable: a stream that waits for its reader would keep it in memory.
      while (!stream.destroyed && (await this.#write(response, await events.next())));
      this.#end(OK);
    } catch (error) {
      if (!stream.destroyed) this.#fail(error);
    }
  }

  /** Writes a batch and waits until it is flushed or the stream closes. Returns false if the stream has ended. */
  #write(schema: Operation["response"], batch: StreamEvent[] | undefined): boolean | Promise<boolean> {
    if (!this.#isWritable) return false;
    if (!batch?.length) return batch !== undefined;
    const responses = batch.map((event) => event.response);
    const bytes = encodeFrames(schema, responses);
    const markRead = this.#memory.trackUnreadEvents(bytes.length, this.#stream);
    return new Promise((flushed) => {
      this.#stream.write(bytes, () => {
        markRead?.();
        flushed(true);
      });
    });
  }

  #trackUnread(bytes: number): void {
    const stream = this.#stream;
    const markRead = this.#isWritable && this.#memory.trackUnread(bytes);
    if (markRead) stream.on("close", markRead).setTimeout(STALL_MS, () => stream.destroy(incompleteRequest()));
  }

  #begin(headers: OutgoingHttpHeaders): void {
    this.#memory.release();
    if (!this.#isWritable) return;
    headers["content-type"] = "application/grpc+proto";
    if (this.#call.activeExtensions) headers["a2a-extensions"] = this.#call.activeExtensions;
    this.#stream.respond(headers, { waitForTrailers: true });
  }

  #end(trailers: OutgoingHttpHeaders, last?: Buffer): void {
    const stream = this.#stream;
    if (this.#isWritable) stream.on("wantTrailers", () => stream.sendTrailers(trailers)).end(last);
  }

  get #isWritable(): boolean {
    return !this.#stream.destroyed && !this.#stream.closed && !this.#stream.writableEnded;
  }

  #fail(thrown: unknown): void {
    this.#memory.release();
    this.#sendStatus(this.#call.refuse(thrown));
  }

  /** Ends the call but not its task. If data is unread, resets the stream, since trailers would queue behind it. */
  #timeOut(): void {
    if (this.#stream.writableLength > 0) this.#stream.close(constants.NGHTTP2_CANCEL);
    else this.#sendStatus(TIMED_OUT);
  }

  #sendStatus(status: A2AError | OutgoingHttpHeaders): void {
    const stream = this.#stream;
    if (!this.#isWritable) return;
    try {
      const trailers = status instanceof A2AError ? toTrailers(status) : status;
      if (stream.headersSent) this.#end(trailers);
      else stream.respond({ "content-type": "application/grpc+proto", ...trailers }, { endStream: true });
      // After the response, tell a client that is still sending to stop.
      if (!stream.readableEnded) setImmediate(() => stream.close());
    } catch (err) {
      this.#call.endpoint.log.error({ err }, "An error could not be sent");
      stream.destroy();
    }
  }
}

function toTrailers({ code, message, field, metadata, headers }: A2AError): OutgoingHttpHeaders {
  const short = (text: string) => text.slice(0, MAX_ERROR_LENGTH).toWellFormed();
  const status = encodeStatus(new A2AError(code, short(message), { field: field && short(field), metadata }));
  return {
    ...headers,
    "grpc-status": GRPC_STATUS[ERRORS[code].status],
    "grpc-message": encodeURI(short(message)),
    [STATUS_TRAILER]: status.toString("base64").replaceAll("=", ""),
  };
}
