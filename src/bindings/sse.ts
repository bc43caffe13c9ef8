/** Server-sent events, written no faster than the client reads them. */
import type { ServerResponse } from "node:http";
import type { EventStream, StreamEvent } from "../engine/service.js";
import type { Exchange } from "./exchange.js";

/** The open streams of one endpoint. They share one heartbeat timer, which runs only while there are any. */
export class EventStreams {
  readonly #heartbeatMs: number;
  readonly #open = new Set<ServerResponse>();
  #timer: NodeJS.Timeout | undefined;

  constructor(heartbeatMs: number) {
    this.#heartbeatMs = heartbeatMs;
  }

  /** Sends a stream to its end, or until the client leaves, and closes it. Never rejects. */
  async send(exchange: Exchange, events: EventStream): Promise<void> {
    const { response } = exchange;
    // The client may have left while the service was opening the stream.
    if (response.destroyed) return events.close();
    let wake: (() => void) | undefined;
    const onClose = () => {
      events.close();
      wake?.();
    };
    response.on("close", onClose).on("drain", () => wake?.());
    this.#add(response);
    try {
      exchange.writeHead(200, {
        "content-type": "text/event-stream",
        "cache-control": "no-cache, no-transform",
        "x-accel-buffering": "no",
      });
      response.flushHeaders();
      // A batch is never kept in a variable here, so a waiting stream holds no events.
      while (!response.destroyed && write(exchange, await events.next())) {
        if (!response.writableNeedDrain) continue;
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    } catch (error) {
      if (!response.destroyed) response.write(`event: error\ndata: ${exchange.errorText(exchange.refuse(error))}\n\n`);
    }
    this.#remove(response);
    if (!response.closed) events.close();
    response.off("close", onClose).end();
  }

  #add(response: ServerResponse): void {
    if (!this.#heartbeatMs) return;
    this.#open.add(response);
    this.#timer ??= setInterval(() => {
      for (const open of this.#open) if (!open.writableNeedDrain) open.write(":\n\n");
    }, this.#heartbeatMs).unref();
  }

  #remove(response: ServerResponse): void {
    this.#open.delete(response);
    if (this.#open.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}

/** Whether the stream goes on. */
function write(exchange: Exchange, batch: StreamEvent[] | undefined): boolean {
  if (!batch || exchange.response.destroyed) return false;
  let text = "";
  for (const { id, response } of batch) {
    text += `${id === undefined ? "" : `id: ${id}\n`}data: ${exchange.resultText(response)}\n\n`;
  }
  exchange.response.write(text);
  return true;
}
