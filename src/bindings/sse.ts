/** Server-sent events, written no faster than the client reads them. */
import type { ServerResponse } from "node:http";
import type { EventStream, StreamEvent } from "../engine/service.js";
import type { HttpExchange } from "./exchange.js";

export const STREAM_HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache, no-transform",
  "x-accel-buffering": "no",
};

export const errorEvent = (text: string) => `event: error\ndata: ${text}\n\n`;

/** The open streams of one endpoint. They share one heartbeat timer, which runs only while there are any. */
export class EventStreams {
  private readonly open = new Set<ServerResponse>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly heartbeatMs: number) {}

  /** Sends a stream until it ends or the client disconnects, then closes it. Never rejects. */
  async send(exchange: HttpExchange, events: EventStream): Promise<void> {
    const { response } = exchange;
    // Listen on the socket: a pipelined response that is still queued gets no close event.
    const { socket } = exchange.request;
    // The client may have disconnected while the service was opening the stream, or want only the headers.
    if (socket.destroyed || exchange.request.method === "HEAD") {
      events.close();
      exchange.writeHead(200, { ...STREAM_HEADERS });
      return void response.end();
    }
    let wake: (() => void) | undefined;
    let closed = false;
    const onClose = () => {
      closed = true;
      events.close();
      wake?.();
    };
    socket.on("close", onClose);
    response.on("drain", () => wake?.());
    this.add(response);
    try {
      exchange.writeHead(200, { ...STREAM_HEADERS });
      response.flushHeaders();
      // Do not store the batch in a variable: a stream that waits for its reader would keep it in memory.
      while (!socket.destroyed && write(exchange, await events.next())) {
        if (!response.writableNeedDrain) continue;
        const markRead = exchange.memory.trackUnreadEvents(response.writableLength, socket);
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        markRead?.();
      }
    } catch (error) {
      if (!socket.destroyed) response.write(errorEvent(exchange.format.errorText(exchange, exchange.refuse(error))));
    }
    this.remove(response);
    if (!closed) events.close();
    socket.off("close", onClose);
    response.end();
  }

  private add(response: ServerResponse): void {
    if (!this.heartbeatMs) return;
    this.open.add(response);
    this.timer ??= setInterval(() => {
      for (const open of this.open) if (!open.writableNeedDrain) open.write(":\n\n");
    }, this.heartbeatMs).unref();
  }

  private remove(response: ServerResponse): void {
    this.open.delete(response);
    if (this.open.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }
}

/** Writes one batch of events. Returns false if the stream has ended. */
function write(exchange: HttpExchange, batch: StreamEvent[] | undefined): boolean {
  if (!batch || exchange.request.socket.destroyed) return false;
  let text = "";
  for (const { id, response } of batch) {
    text += `${id === undefined ? "" : `id: ${id}\n`}data: ${exchange.format.resultText(exchange, response)}\n\n`;
  }
  exchange.response.write(text);
  return true;
}
