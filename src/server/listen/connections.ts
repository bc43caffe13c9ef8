import type { Socket } from "node:net";

/** How many of the oldest connections are checked for an idle one to evict. */
const TRIES = 16;

interface Connection {
  socket: Socket;
  isBusy?(): boolean;
}

/** Identifies a connection in the same way for its TCP socket and for the TLS or HTTP/2 socket that wraps it. */
const connectionKey = (socket: Socket) => `${socket.localAddress} ${socket.remoteAddress} ${socket.remotePort}`;

/** Limits a listener's connections. A new one evicts an idle one, so that silent clients cannot lock others out. */
export class Connections {
  private readonly open = new Map<string, Connection>();

  constructor(private readonly limit = Number.POSITIVE_INFINITY) {}

  /** Returns false, and closes the socket, if there is no room for it. */
  add(socket: Socket): boolean {
    if (!socket.remoteAddress || (this.open.size >= this.limit && !this.evict())) {
      socket.destroy();
      return false;
    }
    const key = connectionKey(socket);
    this.open.set(key, { socket });
    socket.on("close", () => this.open.get(key)?.socket === socket && this.open.delete(key));
    return true;
  }

  /** Sets the test for whether a connection has a response in progress. Until then it counts as idle. */
  watch(socket: Socket, isBusy: () => boolean): void {
    const connection = this.open.get(connectionKey(socket));
    if (connection) connection.isBusy = isBusy;
  }

  destroy(): void {
    for (const { socket } of this.open.values()) socket.destroy();
  }

  /** Moves each busy connection to the end of the map, so that the next search skips it. */
  private evict(): boolean {
    let tries = 0;
    for (const [key, connection] of this.open) {
      if (tries++ === TRIES) break;
      this.open.delete(key);
      if (!connection.isBusy?.()) {
        connection.socket.destroy();
        return true;
      }
      this.open.set(key, connection);
    }
    return false;
  }
}
