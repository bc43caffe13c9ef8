import { MessageChannel } from "node:worker_threads";

/** A smaller buffer is left to the garbage collector. It may also share its memory with other buffers. */
const LARGE_BYTES = 1024 * 1024;

/** Frees a large buffer's memory now, without waiting for a garbage collection. Nothing may use the buffer afterwards. */
export function freeBuffer({ buffer, byteLength }: Uint8Array): void {
  if (byteLength < LARGE_BYTES) return;
  // A closed port takes over what is transferred to it, and drops it. Node 20 has no `ArrayBuffer.prototype.transfer`.
  const { port1 } = new MessageChannel();
  port1.close();
  port1.postMessage(null, [buffer as ArrayBuffer]);
}
