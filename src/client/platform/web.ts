/** The client's network outside Node. It uses `fetch`, with the same time and size limits and no redirects. */
import { EgressError } from "../../egress/errors.js";
import type { Platform, Transport, TransportRequest } from "../transport.js";

export const platform: Platform = {
  createNetwork() {
    const closing = new AbortController();
    const transport: Transport = {
      fetch: (url, request) => boundedFetch(url, request, closing.signal),
      async request(url, request) {
        const response = await boundedFetch(url, request, closing.signal);
        const chunks: Uint8Array[] = [];
        // Read through a sink: a Response would replace the stream's own error with a TypeError.
        await response.body?.pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
        const body = new Uint8Array(await new Blob(chunks).arrayBuffer());
        return { status: response.status, headers: Object.fromEntries(response.headers), body };
      },
    };
    return { transport: () => transport, close: async () => closing.abort() };
  },
};

async function boundedFetch(url: string, request: TransportRequest, closing: AbortSignal): Promise<Response> {
  const { method, headers, body, timeout, maxBytes } = request;
  const { origin } = new URL(url);
  const timer = timeout < 2 ** 31 ? AbortSignal.timeout(timeout) : undefined;
  const signal = AbortSignal.any([closing, request.signal, timer].filter((signal) => signal !== undefined));
  const fail = (cause: unknown): never => {
    if (timer?.aborted) throw new EgressError("TIMED_OUT", `${origin} did not answer within ${timeout} ms`);
    throw new EgressError("UNREACHABLE", `The request to ${origin} failed, or CORS forbade it`, { cause });
  };

  const response = await fetch(url, { method, headers, body, signal, redirect: "manual" }).catch(fail);
  if (response.type === "opaqueredirect" || [301, 302, 303, 307, 308].includes(response.status)) {
    throw new EgressError("REDIRECTED", `${origin} answered with a redirect. Name the final address`);
  }
  if (!response.body || [204, 205, 304].includes(response.status)) return response;

  const reader = response.body.getReader();
  let received = 0;
  const bounded = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await reader.read().catch(fail);
      if (done) return controller.close();
      received += value.length;
      if (received <= maxBytes) return controller.enqueue(value);
      await reader.cancel();
      throw new EgressError("TOO_LARGE", `${origin} answered with more than ${maxBytes} bytes`);
    },
    cancel: () => reader.cancel(),
  });
  return new Response(bounded, response);
}
