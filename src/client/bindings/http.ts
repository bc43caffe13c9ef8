import type { Outbound, StreamedReply } from "../../egress/outbound.js";
import { readError } from "../../protocol/error-body.js";
import { parseResponseJson } from "../../protocol/exact-numbers.js";
import { RESPONSE_RULES } from "../../protocol/read.js";
import { isObject } from "../../protocol/values.js";
import { type Attempt, buildHeaders } from "../attempt.js";
import { agentError, errorMessage, type ResponseHeaders, tooLarge, uncertain } from "../errors.js";
import { checkVersion } from "../responses.js";
import { remainingMs } from "../time.js";
import { type Transport, type TransportRequest, transportError } from "../transport.js";
import { type Binding, eventNumber } from "./binding.js";
import type { Frame, Framing } from "./framing.js";
import { readEvents, streamFormat } from "./sse.js";

interface ResponseHead {
  status: number;
  headers: ResponseHeaders;
}

/** Events with these names are skipped even if they hold a JSON object. */
const KEEP_ALIVE = /^(ping|heartbeat|keep[-_]?alive)$/i;

export function httpBinding(framing: Framing, transport: Transport): Binding {
  return {
    async call(operation, params, attempt) {
      const frame = framing(operation, params);
      const request = await prepare(frame, attempt, "application/json");
      const reply = await transport.request(frame.url, request).catch((error) => {
        throw transportError(error, request);
      });
      return frame.unwrap(parseBody(reply.body, reply, frame));
    },

    async *stream(operation, params, attempt) {
      const frame = framing(operation, params);
      const request = await prepare(frame, attempt, "text/event-stream");
      try {
        // readEvents enforces the size limits, since it can tell the per-event limit from the per-stream limit.
        const head = await open(transport, frame.url, { ...request, maxBytes: Infinity });
        attempt.onOpen?.(() => void head.body[Symbol.asyncIterator]().return?.());
        const format = head.status < 300 ? streamFormat(String(head.headers["content-type"])) : undefined;
        for await (const events of readEvents(head.body, format, attempt)) {
          for (const { id, event = "message", data, bytes, retry } of events) {
            if (bytes > attempt.maxBytes) throw tooLarge("maxBytes", attempt.maxBytes);
            // Some servers name their A2A events. Others send named events of their own, such as a ping with the time.
            if (event !== "message" && event !== "error" && !data.trimStart().startsWith("{")) continue;
            if (KEEP_ALIVE.test(event)) continue;
            // Servers that were built for chat models end their streams with this.
            if (data === "[DONE]") continue;
            const json = parseBody(data, head, frame, event === "error");
            if (json !== undefined) yield { id: eventNumber(id), response: frame.unwrap(json), bytes, retry };
          }
        }
      } catch (error) {
        throw transportError(error, request);
      }
    },
  };
}

async function prepare(frame: Frame, attempt: Attempt, accept: string): Promise<TransportRequest> {
  const { method, url, body, version } = frame;
  const own: Record<string, string> = body === undefined ? { accept } : { accept, "content-type": "application/json" };
  const headers = await buildHeaders(attempt, { method, url, body, headers: own }, version);
  return { method, headers, body, signal: attempt.signal, timeout: remainingMs(attempt), maxBytes: attempt.maxBytes };
}

/** Parses a body or an event, and throws if it is an error. Some servers send errors with status 200. */
function parseBody(body: Uint8Array | string, head: ResponseHead, { version }: Frame, isError = false): unknown {
  const failed = head.status >= 300;
  let json: unknown;
  try {
    json = body.length ? parseResponseJson(body, RESPONSE_RULES.depth) : undefined;
  } catch (error) {
    if (!failed && !isError) throw uncertain("INVALID_ANSWER", `The response cannot be parsed. ${errorMessage(error)}`);
  }
  if (failed || isError || (isObject(json) && json.error)) {
    const code = isObject(json) && isObject(json.error) && json.error.code;
    const stated = typeof code === "object" ? 0 : Number(code);
    const status = failed ? head.status : stated >= 400 && stated < 600 ? stated : undefined;
    throw agentError(readError(json, status), head);
  }
  checkVersion(head.headers, version);
  return json;
}

/** Uses egress's `stream` if the transport has it, since that is faster than the web streams of `fetch`. */
async function open(
  transport: Transport & Pick<Outbound, "stream">,
  url: string,
  request: TransportRequest,
): Promise<StreamedReply> {
  if (transport.stream) return transport.stream(url, request);
  const { status, headers, body } = await transport.fetch(url, request);
  return { status, headers: Object.fromEntries(headers), body: iterateChunks(body?.getReader()) };
}

/** Not every browser can iterate over a ReadableStream. Unlike a generator, this can close during a pending read. */
function iterateChunks(reader: ReadableStreamDefaultReader<Uint8Array> | undefined): AsyncIterableIterator<Uint8Array> {
  const end = { done: true, value: undefined } as const;
  return {
    async next() {
      const chunk = await reader?.read();
      return chunk?.value ? { value: chunk.value } : end;
    },
    async return() {
      // Canceling a failed stream rethrows its error.
      await reader?.cancel().catch(() => {});
      return end;
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
