import type { FlowControl } from "./dispatch.js";

/** How many unread bytes are buffered before the connection is paused. */
export const BUFFERED_BYTES = 64 * 1024;

/** A response body as an async iterator, with backpressure. Leaving the loop early aborts the response. */
export class Chunks implements AsyncIterableIterator<Uint8Array> {
  private queue: Buffer[] = [];
  private size = 0;
  private ending: { error?: unknown } | undefined;
  private wake: (() => void) | undefined;

  constructor(private readonly flow: FlowControl) {}

  push(chunk: Buffer): void {
    this.queue.push(chunk);
    this.size += chunk.length;
    if (this.size >= BUFFERED_BYTES) this.flow.pause();
    this.wake?.();
  }

  /** Ends the body. Buffered chunks are still returned before the end or the error. */
  close(ending: { error?: unknown }): void {
    this.ending = ending;
    this.wake?.();
  }

  async next(): Promise<IteratorResult<Uint8Array, undefined>> {
    while (this.queue.length === 0 && !this.ending) await new Promise<void>((wake) => (this.wake = wake));
    const { queue, size, ending } = this;
    if (queue.length === 0) {
      if (ending && "error" in ending) throw ending.error;
      return { done: true, value: undefined };
    }
    [this.queue, this.size] = [[], 0];
    if (size >= BUFFERED_BYTES && !ending) this.flow.resume();
    return { done: false, value: queue.length === 1 ? (queue[0] as Buffer) : Buffer.concat(queue, size) };
  }

  async return(): Promise<IteratorResult<Uint8Array, undefined>> {
    if (!this.ending) this.flow.abort(new Error("The reader canceled"));
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
