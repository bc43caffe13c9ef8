/** Reading an HTTP request's body within its limits. */
import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { brotliDecompress, gunzip, inflate } from "node:zlib";
import { A2AError } from "../protocol/errors.js";
import { parseJson } from "../protocol/json.js";

const DECOMPRESSORS = new Map<string, (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>>([
  ["gzip", promisify(gunzip)],
  ["deflate", promisify(inflate)],
  ["br", promisify(brotliDecompress)],
]);

const JSON_TYPE = /^application\/(a2a\+)?json\s*(;|$)/i;

export const tooLarge = (limit: number) =>
  new A2AError("REQUEST_TOO_LARGE", `The body must not be larger than ${limit} bytes`);

export const cutOff = () => new A2AError("INVALID_REQUEST", "The request did not arrive in full");

export function hasBody({ headers }: IncomingMessage): boolean {
  return headers["transfer-encoding"] !== undefined || Number(headers["content-length"]) > 0;
}

interface BodyLimit {
  limit: number;
  /** Bytes around the content, which the limit does not count. */
  framing?: number;
  /** The length that a first chunk announces. */
  announced?(first: Buffer): number;
}

/** The bytes as sent. Past the limit the rest is discarded as it arrives, so that the sender can read the refusal. */
export function readBody(request: Readable, { limit, framing = 0, announced }: BodyLimit): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    if (request.destroyed) return reject(cutOff());
    const chunks: Buffer[] = [];
    let length = 0;
    const onData = (chunk: Buffer) => {
      length += chunk.length;
      if (length > limit + framing || (chunks.length === 0 && announced && announced(chunk) > limit))
        settle(tooLarge(limit));
      else chunks.push(chunk);
    };
    const onClose = () => settle(cutOff());
    // A listener left behind would hold the body for as long as a response streams.
    const settle = (error?: A2AError) => {
      request.off("data", onData).off("end", settle).off("close", onClose);
      if (error) reject(error);
      else resolve(chunks.length > 1 ? Buffer.concat(chunks, length) : chunks[0]);
    };
    request.on("data", onData).on("end", settle).on("close", onClose);
  });
}

export async function decompress(body: Buffer, encoding: string, limit: number): Promise<Buffer> {
  const name = encoding.toLowerCase();
  if (name === "identity") return body;
  const decompressor = DECOMPRESSORS.get(name);
  if (!decompressor) throw new A2AError("UNSUPPORTED_MEDIA_TYPE", "Content-Encoding must be gzip, deflate or br");
  try {
    return await decompressor(body, { maxOutputLength: limit });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge(limit);
    throw new A2AError("PARSE_ERROR", `The body is not valid ${name}`, { cause });
  }
}

export function parseBody(body: Buffer, contentType: string | undefined, depth: number): unknown {
  if (contentType !== "application/json" && !JSON_TYPE.test(contentType ?? "")) {
    throw new A2AError("UNSUPPORTED_MEDIA_TYPE", "Content-Type must be application/json or application/a2a+json");
  }
  return parseJson(body, depth);
}
