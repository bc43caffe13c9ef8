import { parseResponseJson } from "../../protocol/exact-numbers.js";
import { RESPONSE_RULES, readResponse } from "../../protocol/read.js";
import type { StreamResponse } from "../../protocol/types.js";
import { errorMessage, type ResponseHeaders } from "../errors.js";

/** A Fetch API `Request` works here. The body must be the raw bytes: in Node, pass the request itself as `body`. */
export interface WebhookRequest {
  headers: Headers | ResponseHeaders;
  body: string | Uint8Array | AsyncIterable<Uint8Array> | null;
}

export class WebhookRejected extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function getHeaders({ headers }: WebhookRequest): Record<string, string | undefined> {
  const entries = headers instanceof Headers ? [...headers] : Object.entries(headers);
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value?.toString()]));
}

export async function readBody({ body }: WebhookRequest, maxBytes: number): Promise<Uint8Array> {
  const source = typeof body === "string" ? new TextEncoder().encode(body) : (body ?? new Uint8Array());
  if (!(source instanceof Uint8Array || Symbol.asyncIterator in source)) {
    throw new TypeError("A webhook's body must be its raw bytes, not parsed JSON: the signature covers them");
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source instanceof Uint8Array ? [source] : source) {
    size += chunk.length;
    if (size > maxBytes) throw new WebhookRejected(413, `The body has more than ${maxBytes} bytes (maxBytes)`);
    chunks.push(chunk);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** A delivery id is the webhook configuration's serial, a dot, and the event's number. */
export function parseDeliveryId(id: string): { serial: string; number: number } {
  const [, serial, number] = /^([\w-]{1,64})\.(\d{1,15})$/.exec(id) ?? [];
  if (!serial) throw new WebhookRejected(400, "The request has no valid Legate-Delivery header");
  return { serial, number: Number(number) };
}

export function parseEvent(body: Uint8Array): { event: StreamResponse; taskId: string } {
  let event: StreamResponse;
  try {
    event = readResponse("SubscribeToTask", parseResponseJson(body, RESPONSE_RULES.depth));
  } catch (error) {
    throw new WebhookRejected(400, errorMessage(error));
  }
  const taskId = event.task?.id ?? (event.statusUpdate ?? event.artifactUpdate ?? event.message)?.taskId;
  if (!taskId) throw new WebhookRejected(400, "The body is not an event of a task");
  return { event, taskId };
}
