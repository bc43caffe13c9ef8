/** Reads bytes from any kind of stream that a handler returns: a web stream, a Node stream or an async iterable. */
import { Readable } from "node:stream";
import { AuthoringError } from "../../agent/check.js";

export type ContentStream = AsyncIterable<unknown>;

export const isStream = (content: unknown): content is ContentStream =>
  typeof content === "object" && content !== null && Symbol.asyncIterator in content;

interface ChunkReader {
  next(): Promise<{ done?: boolean | undefined; value?: unknown }>;
  close(): unknown;
}

/** An iterator's `return` waits for any pending read, so streams are closed with `cancel` or `destroy` instead. */
function openReader(stream: ContentStream): ChunkReader {
  if (stream instanceof ReadableStream) {
    const reader = stream.getReader();
    return { next: () => reader.read(), close: () => reader.cancel() };
  }
  const iterator = stream[Symbol.asyncIterator]();
  const next = () => iterator.next();
  if (!(stream instanceof Readable)) return { next, close: () => iterator.return?.() };
  // Errors reach the reader through `next`. Without a listener, an error before the first read would crash the process.
  stream.on("error", () => {});
  return { next, close: () => stream.destroy() };
}

export function discardStream(content: unknown): void {
  if (isStream(content)) new ByteReader(content).close();
}

/** An abortable iterator over a stream's bytes. Leaving a `for await` loop does not close it: only `close` does. */
export class ByteReader implements AsyncIterableIterator<Uint8Array> {
  private readonly reader: ChunkReader;
  private interrupt: ((reason: unknown) => void) | undefined;
  private readonly aborted = () => this.interrupt?.(this.signal?.reason);

  constructor(
    stream: ContentStream,
    private readonly signal?: AbortSignal,
  ) {
    this.reader = openReader(stream);
    signal?.addEventListener("abort", this.aborted);
  }

  async next(): Promise<IteratorResult<Uint8Array, undefined>> {
    this.signal?.throwIfAborted();
    const { done, value } = await new Promise<Awaited<ReturnType<ChunkReader["next"]>>>((resolve, reject) => {
      this.interrupt = reject;
      this.reader.next().then(resolve, reject);
    });
    if (done) return { done, value: undefined };
    if (value instanceof Uint8Array) return { done: false, value };
    throw new AuthoringError("A file's stream must yield bytes, as Uint8Array or Buffer. For text, use task.stream");
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  close(): void {
    this.signal?.removeEventListener("abort", this.aborted);
    new Promise((resolve) => resolve(this.reader.close())).catch(() => {});
  }
}
