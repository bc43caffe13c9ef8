import { Duplex } from "node:stream";

/** One end of a connection inside the process, with as much of a socket's behaviour as `node:http` relies on. */
export class MemorySocket extends Duplex {
  readonly peer: MemorySocket;
  /** Lets the peer write again. It is called once this end has been read. */
  #resumePeer: (() => void) | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  /** Creates both ends. The other one is `peer`. */
  constructor(peer?: MemorySocket) {
    super();
    this.peer = peer ?? new MemorySocket(this);
  }

  /** Emits `timeout` when nothing has been written for this long. Zero turns it off. */
  setTimeout(milliseconds: number): this {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = milliseconds > 0 ? setTimeout(() => this.emit("timeout"), milliseconds).unref() : undefined;
    return this;
  }

  override _read(): void {
    const resume = this.#resumePeer;
    this.#resumePeer = undefined;
    resume?.();
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.#idleTimer?.refresh();
    // As with a real socket, the reader's code never runs inside the writer's call.
    process.nextTick(() => {
      if (this.peer.destroyed || this.peer.push(chunk)) done();
      else this.peer.#resumePeer = done;
    });
  }

  override _final(done: () => void): void {
    this.peer.push(null);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    clearTimeout(this.#idleTimer);
    // After an orderly end, the peer may still have data to read.
    if (!this.writableFinished) this.peer.destroy();
    done(error);
  }
}
