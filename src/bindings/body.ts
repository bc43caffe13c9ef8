/** Reads, decompresses and parses request bodies, within the size limit and the node's memory budget. */
import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { A2AError, brieflyUnavailable } from "../protocol/errors.js";
import { parseRequestJson } from "../protocol/exact-numbers.js";
import { utf8Text } from "../protocol/json.js";
import type { RequestLimits } from "../protocol/limits.js";
import { freeBuffer } from "../store/free-buffer.js";
import { type MemoryBudget, SMALL_BYTES } from "./memory-budget.js";

const GZIP = { now: zlib.gunzipSync, later: promisify(zlib.gunzip) };
const CODINGS = new Map([
  ["gzip", GZIP],
  ["x-gzip", GZIP],
  ["deflate", { now: zlib.inflateSync, later: promisify(zlib.inflate) }],
  ["br", { now: zlib.brotliDecompressSync, later: promisify(zlib.brotliDecompress) }],
]);
export const ENCODINGS = "gzip,deflate,br";

const JSON_TYPE = /^application\/(a2a\+)?json\s*(;|$)/i;
/** Chunks are merged past this count, since each has about 100 bytes of overhead however small it is. */
const MAX_CHUNKS = 64;
/** While the memory budget is full, an upload must deliver 1/12 of its reservation every 5 s, or it is rejected. */
const RATE_CHECK_MS = 5000;
const RATE_STEPS = 12;

export const tooLarge = (limit: number) =>
  new A2AError("REQUEST_TOO_LARGE", `The body must not be larger than ${limit} bytes`);

export const incompleteRequest = () => new A2AError("INVALID_REQUEST", "The request did not arrive in full");

export function hasBody({ headers }: IncomingMessage): boolean {
  return headers["transfer-encoding"] !== undefined || Number(headers["content-length"]) > 0;
}

export interface BodyRules {
  limit: number;
  /** Bytes around the content, which the limit does not count. */
  framing?: number;
  /** A compressed body may expand to the limit, whatever length it states. */
  compressed: boolean;
  /** Returns the content length that the sender declared, if it is known from the headers or the first bytes. */
  declaredLength(start: Buffer): number | undefined;
  /** Reserves memory for a large body's maximum size. Reading pauses until the promise settles. */
  reserveMemory(bytes: number): Promise<void> | undefined;
  memoryBudget: MemoryBudget | undefined;
}

/** Returns the raw bytes. After an error the rest is read and discarded, so that the sender can read the response. */
export function readBody(source: Readable, rules: BodyRules): Promise<Buffer | undefined> {
  const { limit, framing = 0, declaredLength } = rules;
  return new Promise((resolve, reject) => {
    if (source.destroyed) return reject(incompleteRequest());
    let chunks: Buffer[] = [];
    let length = 0;
    /** A large body is copied into one buffer. Pages of it that are never written use no memory. */
    let buffer: Buffer | undefined;
    let reserving: Promise<void> | undefined;
    let rateCheck: NodeJS.Timeout | undefined;
    let stopped = false;

    const onData = (chunk: Buffer) => {
      length += chunk.length;
      if (length > limit + framing || (length === chunk.length && (declaredLength(chunk) ?? 0) > limit)) {
        fail(tooLarge(limit));
      } else if (buffer) {
        if (chunk.copy(buffer, length - chunk.length) < chunk.length) fail(longerThanDeclared());
      } else {
        if (chunks.push(chunk) > MAX_CHUNKS) chunks = [Buffer.concat(chunks)];
        if (length > SMALL_BYTES) reserving = switchToOneBuffer().catch(fail);
      }
    };
    async function switchToOneBuffer(): Promise<void> {
      const start = Buffer.concat(chunks.splice(0));
      const size = declaredLength(start) ?? limit;
      if (size > limit) throw tooLarge(limit);
      if (size + framing < length) throw longerThanDeclared();
      source.pause();
      const maxBytes = rules.compressed ? limit : size;
      await rules.reserveMemory(maxBytes);
      buffer = Buffer.allocUnsafe(size + framing);
      start.copy(buffer);
      source.resume();
      if (!stopped) enforceMinimumRate(maxBytes / RATE_STEPS);
    }
    function enforceMinimumRate(step: number): void {
      let before = length;
      rateCheck = setInterval(() => {
        if (length - before < step && rules.memoryBudget?.isFull) fail(tooSlow());
        before = length;
      }, RATE_CHECK_MS);
    }
    const onEnd = () => {
      stop();
      if (reserving) void reserving.then(() => resolve(buffer?.subarray(0, length)));
      // Reading every ready socket before handling any request keeps each stage's code in the processor's caches.
      else setImmediate(resolve, chunks.length > 1 ? Buffer.concat(chunks, length) : chunks[0]);
    };
    const onClose = () => fail(incompleteRequest());
    const fail = (error: unknown) => {
      stop().resume();
      reject(error);
    };
    // Remove the listeners, or they would keep the body in memory for as long as the response streams.
    const stop = () => {
      stopped = true;
      clearInterval(rateCheck);
      return source.off("data", onData).off("end", onEnd).off("close", onClose);
    };
    source.on("data", onData).on("end", onEnd).on("close", onClose);
  });
}

const longerThanDeclared = () => new A2AError("INVALID_REQUEST", "The request is longer than its declared length");

const tooSlow = () =>
  brieflyUnavailable("The body arrived too slowly while other requests waited for memory. Try again");

export const isEncoding = (name: string) => CODINGS.has(name);

/** Tries a small output synchronously first, so that only one decompressor at a time runs with no reservation. */
export async function decompress(body: Buffer, encoding: string, { limit, reserveMemory }: BodyRules): Promise<Buffer> {
  const coding = CODINGS.get(encoding);
  if (!coding) {
    const headers = { "accept-encoding": ENCODINGS };
    throw new A2AError("UNSUPPORTED_MEDIA_TYPE", "Content-Encoding must be gzip, deflate or br", { headers });
  }
  const unlessTooLarge = (cause: NodeJS.ErrnoException): undefined => {
    if (cause.code === "ERR_BUFFER_TOO_LARGE") return undefined;
    throw new A2AError("PARSE_ERROR", `The body is not valid ${encoding}`, { cause });
  };
  try {
    return coding.now(body, { maxOutputLength: Math.min(limit, SMALL_BYTES) });
  } catch (cause) {
    unlessTooLarge(cause as Error);
  }
  if (limit <= SMALL_BYTES) throw tooLarge(limit);
  await reserveMemory(limit);
  const expanded = await coding.later(body, { maxOutputLength: limit, chunkSize: 256 * 1024 }).catch(unlessTooLarge);
  if (!expanded) throw tooLarge(limit);
  return expanded;
}

/** Frees a large body's bytes, so they cannot be used afterwards. */
export function parseBody(body: Buffer, contentType: string | undefined, limits: RequestLimits): unknown {
  if (contentType !== "application/json" && !JSON_TYPE.test(contentType ?? "")) {
    throw new A2AError("UNSUPPORTED_MEDIA_TYPE", "Content-Type must be application/json or application/a2a+json");
  }
  const text = utf8Text(body);
  freeBuffer(body);
  return parseRequestJson(text, limits.depth, limits.objects);
}
