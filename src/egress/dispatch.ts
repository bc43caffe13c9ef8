import type { IncomingHttpHeaders } from "node:http";
import type { Dispatcher } from "undici";
import { EgressError } from "./errors.js";

/** Bounds on one request. Either may be `Infinity`, for a stream that its reader bounds. */
export interface EgressLimits {
  /** Milliseconds from the call to the last byte of the response. 10 s by default. */
  timeout?: number;
  /** Bytes of response body. 1 MiB by default. */
  maxBytes?: number;
}

export interface RequestOptions extends EgressLimits {
  method?: string;
  headers?: Record<string, string>;
  body?: string | Uint8Array | AsyncIterable<Uint8Array> | null;
  signal?: AbortSignal | null;
}

export type RequestDispatcher = Pick<Dispatcher, "dispatch">;

/** Lets the reader of a response pause, resume or abort it. */
export type FlowControl = Pick<Dispatcher.DispatchController, "pause" | "resume" | "abort">;

/** Receives one response. Exactly one of `end` and `fail` is called, last. */
export interface ResponseSink {
  start(status: number, headers: IncomingHttpHeaders, flow: FlowControl): void;
  data(chunk: Buffer): void;
  end(): void;
  fail(error: unknown): void;
}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Sends one request through undici. Enforces the time and size limits, and rejects redirects. */
export function dispatchRequest(
  dispatcher: RequestDispatcher,
  url: URL,
  options: RequestOptions,
  sink: ResponseSink,
): void {
  const { method = "GET", headers, signal, timeout = 10_000, maxBytes = 2 ** 20 } = options;
  const { origin } = url;
  signal?.throwIfAborted();
  let flow: FlowControl | undefined;
  let settled = false;
  let received = 0;
  let declared = Number.NaN;

  const settle = () => {
    settled = true;
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  };
  const fail = (error: Error) => {
    if (settled) return;
    settle();
    flow?.abort(error);
    sink.fail(error);
  };
  const onAbort = () => fail(signal?.reason);
  const onTimeout = () => fail(new EgressError("TIMED_OUT", `${origin} did not answer within ${timeout} ms`));
  const onExcess = () => fail(new EgressError("TOO_LARGE", `${origin} answered with more than ${maxBytes} bytes`));
  const timer = timeout < 2 ** 31 ? setTimeout(onTimeout, timeout) : undefined;
  signal?.addEventListener("abort", onAbort);

  // undici takes any async iterable as a body, though its types name only streams.
  const body = options.body as Dispatcher.DispatchOptions["body"];
  dispatcher.dispatch(
    { origin, path: url.pathname + url.search, method, headers, body, headersTimeout: 0, bodyTimeout: 0 },
    {
      onRequestStart(controller) {
        flow = controller;
        // Never send a request that timed out or was aborted while it waited for a connection.
        if (settled) controller.abort(new Error("Abandoned"));
      },
      onResponseStart(controller, status, responseHeaders) {
        if (status < 200) return;
        declared = Number(responseHeaders["content-length"]);
        if (REDIRECTS.has(status)) {
          fail(new EgressError("REDIRECTED", `${origin} answered with a ${status} redirect. Name the final address`));
        } else if (method !== "HEAD" && declared > maxBytes) onExcess();
        else sink.start(status, responseHeaders, controller);
      },
      onResponseData(controller, chunk) {
        received += chunk.length;
        if (received > maxBytes) onExcess();
        else if (!settled) sink.data(chunk);
        // If paused on the last byte, undici would treat the server's closing the connection as a truncated body.
        if (received === declared) controller.resume();
      },
      onResponseEnd() {
        if (settled) return;
        settle();
        sink.end();
      },
      onResponseError(_controller, cause) {
        const reason = ("code" in cause && cause.code) || cause.name;
        if (cause instanceof EgressError) fail(cause);
        else fail(new EgressError("UNREACHABLE", `The request to ${origin} failed (${reason})`, { cause }));
      },
    },
  );
}
