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

/** A response's body, filled by the engine and read by the handler. Chunks are read before any error that follows them. */
export class ResponseBody {
  private readonly chunks: Uint8Array[] = [];
  private ended: { error: unknown } | "whole" | undefined;
  private wake = () => {};

  /** `onCancel` is called if the handler gives up reading. */
  constructor(private readonly onCancel: () => void = () => {}) {}

  push(chunk: Uint8Array): void {
    if (chunk.length > 0) this.chunks.push(chunk);
    this.wake();
  }

  /** Ends the body when `ending` settles, with its error if it rejects. */
  endWith(ending: Promise<void>): void {
    const end = (how: ResponseBody["ended"]) => {
      this.ended = how;
      this.wake();
    };
    ending.then(
      () => end("whole"),
      (error) => end({ error }),
    );
  }

  toResponse({ status, statusText, headers }: ResponseHead, url: string): Response {
    const source = { pull: this.pull.bind(this), cancel: this.onCancel };
    const body = STATUSES_WITHOUT_BODY.includes(status) ? null : new ReadableStream(source, { highWaterMark: 0 });
    return Object.defineProperty(new Response(body, { status, statusText, headers }), "url", { value: url });
  }

  private async pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    while (this.chunks.length === 0 && !this.ended) {
      await new Promise<void>((wake) => {
        this.wake = wake;
      });
    }
    const chunk = this.chunks.shift();
    if (chunk) controller.enqueue(chunk);
    else if (this.ended === "whole") controller.close();
    else controller.error(this.ended?.error);
  }
}
