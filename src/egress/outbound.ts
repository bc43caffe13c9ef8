import type { IncomingHttpHeaders } from "node:http";
import { BUFFERED_BYTES, Chunks } from "./chunks.js";
import {
  dispatchRequest,
  type EgressLimits,
  type FlowControl,
  type RequestDispatcher,
  type RequestOptions,
} from "./dispatch.js";
import { EgressError } from "./errors.js";

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export type StreamedReply = Omit<Reply, "body"> & { body: AsyncIterable<Uint8Array> };

export interface FetchOptions extends Omit<RequestOptions, "headers" | "body"> {
  headers?: RequestInit["headers"];
  body?: RequestOptions["body"] | URLSearchParams;
}

/** Three ways to send a request. None follows a redirect or asks for compression, and all throw EgressError. */
export interface Outbound {
  /** Reads the whole response. Cheaper than `fetch`: it makes no web streams. */
  request(url: string | URL, options?: RequestOptions): Promise<Reply>;
  /** Streams the body without web streams. Read it to the end or leave the loop. A stub may omit this. */
  stream?(url: string | URL, options?: RequestOptions): Promise<StreamedReply>;
  /** Like the standard `fetch`. The body streams with backpressure, and errors when it exceeds a limit. */
  fetch(url: string | URL, options?: FetchOptions): Promise<Response>;
}

const BODILESS = new Set([204, 205, 304]);

/** Parses an HTTP or HTTPS URL. The parser also reduces every numeric spelling of an address to one. */
export function parseUrl(text: string | URL): URL {
  const url = URL.parse(String(text));
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw new EgressError("REFUSED", "The address must be an absolute https URL");
  }
  if (url.username || url.password) throw new EgressError("REFUSED", "A URL must not contain credentials");
  return url;
}

/** `route` picks the connection pool for a URL, or throws to refuse it. */
export function createOutbound(
  route: (url: URL) => Promise<RequestDispatcher>,
  limits: EgressLimits,
): Required<Outbound> {
  const withLimits = (options: RequestOptions): RequestOptions =>
    options.timeout !== undefined && options.maxBytes !== undefined
      ? options
      : { ...options, timeout: options.timeout ?? limits.timeout, maxBytes: options.maxBytes ?? limits.maxBytes };
  return {
    async request(address, options = {}) {
      const url = parseUrl(address);
      return collect(await route(url), url, withLimits(options));
    },
    async stream(address, options = {}) {
      const url = parseUrl(address);
      return chunked(await route(url), url, withLimits(options));
    },
    async fetch(address, options = {}) {
      const url = parseUrl(address);
      const headers = Object.fromEntries(new Headers(options.headers));
      let { body } = options;
      if (body instanceof URLSearchParams) {
        headers["content-type"] ??= "application/x-www-form-urlencoded";
        body = body.toString();
      }
      return stream(await route(url), url, withLimits({ ...options, headers, body }));
    },
  };
}

function collect(dispatcher: RequestDispatcher, url: URL, options: RequestOptions): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let head: Omit<Reply, "body">;
    dispatchRequest(dispatcher, url, options, {
      start(status, headers) {
        head = { status, headers };
      },
      data: (chunk) => chunks.push(chunk),
      end: () => resolve({ ...head, body: Buffer.concat(chunks) }),
      fail: reject,
    });
  });
}

function chunked(dispatcher: RequestDispatcher, url: URL, options: RequestOptions): Promise<StreamedReply> {
  return new Promise((resolve, reject) => {
    let body: Chunks | undefined;
    dispatchRequest(dispatcher, url, options, {
      start(status, headers, flow) {
        body = new Chunks(flow);
        resolve({ status, headers, body });
      },
      data: (chunk) => body?.push(chunk),
      end: () => body?.close({}),
      fail: (error) => (body ? body.close({ error }) : reject(error)),
    });
  });
}

function stream(dispatcher: RequestDispatcher, url: URL, options: RequestOptions): Promise<Response> {
  return new Promise((resolve, reject) => {
    let flow: FlowControl | undefined;
    let queue: ReadableStreamDefaultController<Uint8Array>;
    const body = new ReadableStream<Uint8Array>(
      {
        start(controller) {
          queue = controller;
        },
        pull: () => flow?.resume(),
        cancel: () => flow?.abort(new Error("The reader canceled")),
      },
      new ByteLengthQueuingStrategy({ highWaterMark: BUFFERED_BYTES }),
    );
    dispatchRequest(dispatcher, url, options, {
      start(status, fields, control) {
        flow = control;
        const headers = new Headers();
        for (const [name, values = []] of Object.entries(fields)) {
          for (const value of [values].flat()) headers.append(name, value);
        }
        resolve(new Response(BODILESS.has(status) ? null : body, { status, headers }));
      },
      data(chunk) {
        queue.enqueue(chunk);
        if ((queue.desiredSize ?? 0) <= 0) flow?.pause();
      },
      end: () => queue.close(),
      fail(error) {
        reject(error);
        queue.error(error);
      },
    });
  });
}
