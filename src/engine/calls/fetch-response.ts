/** Converts between a `Response` and what `task.fetch` stores of it. */
import { isUtf8 } from "node:buffer";
import type { ResponseHead, StoredError, StoredResponse } from "../machine/slots.js";
import { decodeError } from "../values/serialize.js";

/** Cookies are credentials, and the other two describe the body before it was decompressed. */
const DROPPED_HEADERS = ["set-cookie", "content-encoding", "content-length"];
const STATUSES_WITHOUT_BODY = [204, 205, 304];

export function toResponseHead({ status, statusText, headers }: Response, order: number): ResponseHead {
  return { order, status, statusText, headers: [...headers].filter(([name]) => !DROPPED_HEADERS.includes(name)) };
}

export const encodeBody = (bytes: Buffer): Pick<StoredResponse, "text" | "base64"> =>
  isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString("base64") };

export const decodeBody = ({ text = "", base64 }: StoredResponse): Uint8Array =>
  new Uint8Array(base64 === undefined ? Buffer.from(text) : Buffer.from(base64, "base64"));

/** SDKs recognize a network failure as a `TypeError`. */
export const toFetchError = (stored: StoredError): Error =>
  decodeError(stored, stored.name === "TypeError" ? new TypeError() : new Error());

export function toResponse(head: ResponseHead, url: string, stream: ReadableStream<Uint8Array>): Response {
  const { status, statusText, headers } = head;
  const body = STATUSES_WITHOUT_BODY.includes(status) ? null : stream;
  return Object.defineProperty(new Response(body, { status, statusText, headers }), "url", { value: url });
}
