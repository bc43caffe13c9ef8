/** The client's gRPC binding. It and its library are loaded only when a gRPC interface is chosen. */
import type * as Grpc from "@grpc/grpc-js";
import { decode } from "../../protocol/binary/decode.js";
import { encode } from "../../protocol/binary/encode.js";
import { decodeStatus, STATUS_TRAILER } from "../../protocol/binary/status.js";
import type { Operation } from "../../protocol/operations.js";
import { type Attempt, buildHeaders } from "../attempt.js";
import { effectivePort } from "../discovery/select.js";
import { agentError, ClientError, errorMessage, type ResponseHeaders, tooLarge, uncertain, unsent } from "../errors.js";
import { checkVersion, invalidAnswer } from "../responses.js";
import { remainingMs } from "../time.js";
import type { GrpcLibrary, TlsOptions, Transport } from "../transport.js";
import { type Binding, eventNumber, type StreamEvent } from "./binding.js";

const asIs = (bytes: Buffer) => bytes;
const pem = (text: string | undefined) => (text === undefined ? null : Buffer.from(text));
const toHeaders = (metadata: Grpc.Metadata): ResponseHeaders =>
  Object.fromEntries(Object.entries(metadata.getMap()).map(([name, value]) => [name, value.toString()]));

type GrpcOptions = Pick<Transport, "proxy"> & { tls?: TlsOptions; maxBytes: number };

/** The channel options that make the library connect to a proxy, and tunnel from there to `url`. */
function tunnelOptions(url: URL, proxy: NonNullable<Transport["proxy"]>): Grpc.ChannelOptions {
  if (proxy.url.protocol !== "http:") throw new Error("gRPC needs a proxy whose own URL is http://");
  const authority = `${url.hostname}:${effectivePort(url)}`;
  return {
    "grpc.default_authority": authority,
    "grpc.http_connect_target": `dns:${authority}`,
    ...(proxy.credentials && { "grpc.http_connect_creds": proxy.credentials }),
  };
}

export class GrpcBinding implements Binding {
  readonly #grpc: GrpcLibrary;
  readonly #origin: string;
  readonly #client: Grpc.Client;
  readonly #calls = new Set<Grpc.ClientReadableStream<Buffer>>();

  constructor(grpc: GrpcLibrary, url: URL, { tls = {}, maxBytes, proxy }: GrpcOptions) {
    const { createSsl, createInsecure } = grpc.credentials;
    const security = url.protocol === "https:" ? createSsl(pem(tls.ca), pem(tls.key), pem(tls.cert)) : createInsecure();
    this.#grpc = grpc;
    this.#origin = url.origin;
    const next = proxy?.url ?? url;
    this.#client = new grpc.Client(`dns:${next.hostname}:${effectivePort(next)}`, security, {
      ...(proxy && tunnelOptions(url, proxy)),
      "grpc.max_receive_message_length": maxBytes < 2 ** 31 ? maxBytes : -1,
      // Disable the library's own retries and routing: the client decides what is safe to repeat, and where to.
      "grpc.enable_retries": 0,
      "grpc.service_config_disable_resolution": 1,
      "grpc.enable_http_proxy": 0,
      "grpc.enable_channelz": 0,
      "grpc.initial_reconnect_backoff_ms": 100,
      "grpc.max_reconnect_backoff_ms": 5000,
      "grpc.keepalive_time_ms": 300_000,
    });
  }

  /** On the wire, a unary call is a stream of one message. */
  async call(operation: Operation, request: object, attempt: Attempt): Promise<unknown> {
    let answer: StreamEvent | undefined;
    for await (const event of this.stream(operation, request, attempt)) {
      if (answer) throw uncertain("INVALID_ANSWER", `The agent answered ${operation.name} more than once`);
      answer = event;
    }
    return answer?.response;
  }

  async *stream(operation: Operation, request: object, attempt: Attempt): AsyncGenerator<StreamEvent> {
    const call = await this.#start(operation, request, attempt);
    const cancel = () => call.cancel();
    let headers: ResponseHeaders = {};
    // Canceling emits an error even when nothing is reading, so there must always be a listener.
    call.on("error", () => {}).on("metadata", (metadata) => (headers = toHeaders(metadata)));
    attempt.signal?.addEventListener("abort", cancel);
    if (attempt.signal?.aborted) cancel();
    attempt.onOpen?.(cancel);
    this.#calls.add(call);
    let count = 0;
    let total = 0;
    try {
      for await (const bytes of call) {
        if (count === 0) checkVersion(headers);
        total += bytes.length;
        if (total > attempt.maxStreamBytes) throw tooLarge("maxStreamBytes", attempt.maxStreamBytes);
        // Events are numbered from last-event-id. A resumed stream's opening Task and a Message (0) have no number.
        const position = eventNumber(headers["last-event-id"]);
        const bare = count === 0 && attempt.lastEventId !== undefined;
        const id = position === undefined || bare ? undefined : position + count || undefined;
        count++;
        yield { id, response: read(operation, bytes), bytes: bytes.length };
      }
    } catch (error) {
      throw error instanceof ClientError ? error : this.#classify(error as Grpc.ServiceError, attempt);
    } finally {
      this.#calls.delete(call);
      attempt.signal?.removeEventListener("abort", cancel);
      cancel();
    }
  }

  close(): void {
    for (const call of this.#calls) call.cancel();
    this.#client.close();
  }

  async #start({ grpcPath, request: schema }: Operation, request: object, attempt: Attempt) {
    const body = encode(schema, request);
    const headers = await buildHeaders(attempt, { method: "POST", url: this.#origin + grpcPath, body, headers: {} });
    const metadata = new this.#grpc.Metadata();
    try {
      for (const [name, value] of Object.entries(headers)) metadata.set(name, value);
    } catch {
      // The library's message would quote the value, which may be a credential.
      throw unsent("INVALID_OPTION", "A header's name or value is not valid");
    }
    const deadline = Date.now() + remainingMs(attempt);
    return this.#client.makeServerStreamRequest(grpcPath, asIs, asIs, body, metadata, { deadline });
  }

  /** The library reports its own failures as gRPC statuses too, so only their text distinguishes them. */
  #classify(error: Grpc.ServiceError, { signal, maxBytes }: Attempt): ClientError {
    const { status, connectivityState } = this.#grpc;
    const { code, details: message = errorMessage(error), metadata = new this.#grpc.Metadata() } = error;
    if (signal?.aborted) return uncertain("ABORTED", "The call was aborted", signal.reason);
    const trailer = metadata.get(STATUS_TRAILER)[0] as Buffer | undefined;
    const stated = agentError(decodeStatus({ code, message, trailer }), { headers: toHeaders(metadata) });
    if (trailer) return stated;

    if (code === status.DEADLINE_EXCEEDED)
      return uncertain("TIMED_OUT", `${this.#origin} did not answer in time`, error);
    if (code === status.RESOURCE_EXHAUSTED && message.includes(String(maxBytes))) return tooLarge("maxBytes", maxBytes);
    const broken = code === status.INTERNAL && message.includes("RST_STREAM");
    const cut = code === status.RESOURCE_EXHAUSTED && message.startsWith("Bandwidth exhausted");
    if (code !== status.UNAVAILABLE && code !== status.CANCELLED && !broken && !cut) return stated;

    const failure = `The request to ${this.#origin} failed (${stated.message})`;
    const connected = this.#client.getChannel().getConnectivityState(false) === connectivityState.READY;
    if (connected || !/^(No connection established|Name resolution failed)/.test(message)) {
      return uncertain("UNREACHABLE", failure, error);
    }
    if (!/certificate|altnames/i.test(message) || /alert/i.test(message)) return unsent("UNREACHABLE", failure, error);
    return unsent("BAD_CERTIFICATE", `${failure}. For a private authority, set tls.ca`, error);
  }
}

function read(operation: Operation, bytes: Buffer): unknown {
  try {
    return decode(operation.response, bytes);
  } catch (error) {
    throw invalidAnswer(error);
  }
}
