/** The gRPC binding. Import it only when gRPC is served: the library is slow to load. */
import { X509Certificate } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import {
  type ServerInterceptingCallInterface as GrpcCall,
  Metadata,
  Server,
  ServerInterceptingCall,
  status,
} from "@grpc/grpc-js";
import type { EventStream, StreamEvent } from "../engine/service.js";
import type { Incoming } from "../gate/session.js";
import { decode } from "../protocol/binary/decode.js";
import { encode } from "../protocol/binary/encode.js";
import { encodeStatus, STATUS_TRAILER } from "../protocol/binary/status.js";
import { A2AError, ERRORS, GRPC_STATUS } from "../protocol/errors.js";
import { OPERATIONS, type Operation } from "../protocol/operations.js";
import { Admission } from "./admission.js";
import { cutOff, tooLarge } from "./body.js";
import type { Endpoint } from "./endpoint.js";

const BY_PATH = new Map(Object.values<Operation>(OPERATIONS).map((operation) => [operation.grpcPath, operation]));
const OK = { code: status.OK, details: "" };
const IDLE_CONNECTION_MS = 300_000;
/** Clients drop trailers past about 8 KiB, and the message is in them three times, escaped. */
const MESSAGE_LENGTH = 512;

const asIs = (bytes: Buffer) => bytes;
const ignore = () => {};

/**
 * Gives a server that is ready for connections. An interceptor serves each call and passes nothing on, because an
 * ordinary handler would run only after the message had been read, and credentials must come first.
 */
export function grpcBinding(endpoint: Endpoint, requestTimeoutMs: number): Server {
  const server = new Server({
    "grpc.max_receive_message_length": endpoint.limits.bodyBytes,
    "grpc.max_connection_idle_ms": IDLE_CONNECTION_MS,
    "grpc.enable_channelz": 0,
    interceptors: [
      ({ path }, call) => {
        new GrpcExchange({ endpoint, operation: BY_PATH.get(path) as Operation, call, requestTimeoutMs }).start();
        return new ServerInterceptingCall(call, { start: ignore });
      },
    ],
  });
  for (const path of BY_PATH.keys()) server.register(path, ignore, asIs, asIs, "unary");
  return server;
}

interface GrpcContext {
  endpoint: Endpoint;
  operation: Operation;
  call: GrpcCall;
  requestTimeoutMs: number;
}

/** One call. It is also the call's listener. */
class GrpcExchange {
  readonly #context: GrpcContext;
  #body: Buffer | undefined;
  #receiving: { resolve(): void; reject(error: A2AError): void } | undefined;
  #events: EventStream | undefined;
  #wake: (() => void) | undefined;
  #gone = false;

  constructor(context: GrpcContext) {
    this.#context = context;
  }

  start(): void {
    const { endpoint, call } = this.#context;
    // The library refuses an oversized message by itself, with a bare status. It must be a refusal like any other.
    const sendStatus = call.sendStatus;
    call.sendStatus = (sent) => {
      if (this.#receiving && sent.code === status.RESOURCE_EXHAUSTED) {
        this.#receiving.reject(tooLarge(endpoint.limits.bodyBytes));
      } else {
        sendStatus.call(call, sent);
      }
    };
    call.start(this);
  }

  onReceiveMetadata(metadata: Metadata): void {
    const { endpoint, operation, call } = this.#context;
    const admission = new Admission(endpoint, incomingOf(call, operation, metadata), operation);
    admission.onLeave = (listener) => {
      this.#wake = listener;
      if (this.#gone) listener();
    };
    void this.#serve(admission);
  }

  onReceiveMessage(message: Buffer): void {
    if (this.#body) {
      this.#receiving?.reject(notOneMessage());
    } else {
      this.#body = message;
      this.#context.call.startRead();
    }
  }

  onReceiveHalfClose(): void {
    this.#receiving?.resolve();
  }

  /** Comes at the end of every call, however it ended. */
  onCancel(): void {
    this.#gone = true;
    this.#receiving?.reject(cutOff());
    this.#closeEvents();
    this.#wake?.();
  }

  async #serve(admission: Admission): Promise<void> {
    const { endpoint, operation, call } = this.#context;
    try {
      const authenticating = admission.authenticate();
      if (authenticating) await authenticating;
      const body = await this.#receive();
      const verifying = admission.verify(body);
      if (verifying) await verifying;
      admission.negotiate();
      const result = await admission.invoke(operation, decode(operation.request, body, endpoint.limits));
      if (operation.streaming) return void this.#stream(admission, result as EventStream);
      const bytes = encode(operation.response, result as object | undefined);
      if (admission.activated) call.sendMetadata(headersOf(admission));
      call.sendMessage(bytes, ignore);
      call.sendStatus(OK);
    } catch (error) {
      this.#fail(admission, error);
    }
  }

  async #receive(): Promise<Buffer> {
    if (this.#gone) throw cutOff();
    const timer = setTimeout(() => this.#receiving?.reject(cutOff()), this.#context.requestTimeoutMs);
    try {
      await new Promise<void>((resolve, reject) => {
        this.#receiving = { resolve, reject };
        this.#context.call.startRead();
      });
      if (!this.#body) throw notOneMessage();
      return this.#body;
    } finally {
      clearTimeout(timer);
      this.#receiving = this.#body = undefined;
    }
  }

  async #stream(admission: Admission, events: EventStream): Promise<void> {
    const { call } = this.#context;
    this.#events = events;
    try {
      const headers = headersOf(admission);
      headers.set("last-event-id", String(events.position));
      call.sendMetadata(headers);
      while (!this.#gone && (await this.#write(await events.next())));
      call.sendStatus(OK);
    } catch (error) {
      if (!this.#gone) this.#fail(admission, error);
    }
    this.#closeEvents();
  }

  /** Gives whether the stream goes on, once the batch has been flushed. */
  #write(batch: StreamEvent[] | undefined): boolean | Promise<boolean> {
    if (!batch || this.#gone) return false;
    if (batch.length === 0) return true;
    const { operation, call } = this.#context;
    return new Promise((resolve) => {
      const flushed = () => resolve(true);
      this.#wake = flushed;
      for (const [index, { response }] of batch.entries()) {
        call.sendMessage(encode(operation.response, response), index === batch.length - 1 ? flushed : ignore);
      }
    });
  }

  #closeEvents(): void {
    this.#events?.close();
    this.#events = undefined;
  }

  #fail(admission: Admission, thrown: unknown): void {
    const { endpoint, call } = this.#context;
    const error = admission.refuse(thrown);
    const code = GRPC_STATUS[ERRORS[error.code].status] as number;
    const details = error.message.slice(0, MESSAGE_LENGTH).toWellFormed();
    const metadata = new Metadata();
    try {
      const field = error.field?.slice(0, MESSAGE_LENGTH).toWellFormed();
      metadata.set(
        STATUS_TRAILER,
        encodeStatus(new A2AError(error.code, details, { field, metadata: error.metadata })),
      );
      for (const [name, value] of Object.entries(error.headers)) metadata.set(name, value);
    } catch (err) {
      endpoint.log.error({ err }, "An error's details could not be sent");
    }
    call.sendStatus({ code, details, metadata });
  }
}

const notOneMessage = () => new A2AError("INVALID_REQUEST", "A call must send exactly one message");

function headersOf({ activated }: Admission): Metadata {
  const headers = new Metadata();
  if (activated) headers.set("a2a-extensions", activated);
  return headers;
}

function incomingOf(call: GrpcCall, operation: Operation, metadata: Metadata): Incoming {
  const headers: IncomingHttpHeaders = {};
  for (const [name, value] of Object.entries(metadata.getMap())) {
    headers[name] = typeof value === "string" ? value : value.toString("base64");
  }
  headers.host = call.getHost();
  const peerCertificate = () => {
    // The library gives a certificate only if it was verified.
    const raw = call.getAuthContext().sslPeerCertificate?.raw;
    return raw && new X509Certificate(raw);
  };
  return { binding: "GRPC", method: "POST", url: operation.grpcPath, headers, peerCertificate };
}
