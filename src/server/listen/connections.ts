import type { Socket } from "node:net";

/** How many of the oldest connections are looked at for one that can make way. */
const TRIES = 16;

interface Connection {
  socket: Socket;
  isBusy?(): boolean;
}

/** The same for a TCP socket and for whatever TLS or HTTP/2 has put over it. */
const keyOf = (socket: Socket) => `${socket.localAddress} ${socket.remoteAddress} ${socket.remotePort}`;

/**
 * The connections of one listener. At the limit, a new one takes the place of an old one that is not being answered,
 * so a flood that sends nothing, or sends slowly, keeps no one out.
 */
export class Connections {
  readonly #limit: number;
  readonly #open = new Map<string, Connection>();

  constructor(limit = Number.POSITIVE_INFINITY) {
    this.#limit = limit;
  }

  /** Whether the connection is kept. If not, it has been closed. */
  add(socket: Socket): boolean {
    if (!socket.remoteAddress || (this.#open.size >= this.#limit && !this.#evict())) {
      socket.destroy();
      return false;
    }
    const key = keyOf(socket);
    this.#open.set(key, { socket });
    socket.on("close", () => this.#open.get(key)?.socket === socket && this.#open.delete(key));
    return true;
  }

  /** Says how to tell that a connection is being answered. Until then it is not. */
  watch(socket: Socket, isBusy: () => boolean): void {
    const connection = this.#open.get(keyOf(socket));
    if (connection) connection.isBusy = isBusy;
  }

  destroy(): void {
    for (const { socket } of this.#open.values()) socket.destroy();
  }

  /** A busy connection goes to the back, so that the next search starts past it. */
  #evict(): boolean {
    let tries = 0;
    for (const [key, connection] of this.#open) {
      if (tries++ === TRIES) break;
      this.#open.delete(key);
      if (!connection.isBusy?.()) {
        connection.socket.destroy();
        return true;
      }
      this.#open.set(key, connection);
    }
    return false;
  }
}
