/** Reads the body of a streaming call, within the call's limits. */
import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { Attempt } from "../attempt.js";
import { tooLarge } from "../errors.js";

export interface ServerEvent extends EventSourceMessage {
  /** The size of `data` in UTF-8. */
  bytes: number;
  /** The pause that the stream has asked for before a reconnection, in milliseconds. */
  retry?: number | undefined;
}

const encoder = new TextEncoder();

/** Gives the events that each chunk completes. A body that is not an event stream counts as a single event. */
export async function* eventsOf(
  body: AsyncIterable<Uint8Array>,
  streamed: boolean,
  { maxBytes, maxStreamBytes }: Attempt,
): AsyncGenerator<ServerEvent[]> {
  const decoder = new TextDecoder();
  const ready: ServerEvent[] = [];
  let retry: number | undefined;
  let ascii = true;
  const parser = createParser({
    onEvent({ id, event, data }) {
      ready.push({ id, event, data, retry, bytes: ascii ? data.length : encoder.encode(data).length });
    },
    onRetry: (milliseconds) => (retry = milliseconds),
  });
  let whole = "";
  let total = 0;
  let sinceEvent = 0;
  let afterReturn = false;
  for await (const chunk of body) {
    const text = decoder.decode(chunk, { stream: true });
    ascii &&= text.length === chunk.length;
    if (!streamed) whole += text;
    else if (text) {
      // A carriage return ends a line by itself. The parser would hold the event back, in case a line feed follows.
      parser.feed(afterReturn && text[0] === "\n" ? text.slice(1) : text);
      afterReturn = text.endsWith("\r");
      if (afterReturn) parser.feed("\n");
    }
    total += chunk.length;
    sinceEvent = ready.length ? 0 : sinceEvent + chunk.length;
    if (total > maxStreamBytes) throw tooLarge("maxStreamBytes", maxStreamBytes);
    if (sinceEvent > maxBytes) throw tooLarge("maxBytes", maxBytes);
    if (ready.length) yield ready.splice(0);
  }
  if (!streamed) yield [{ data: whole, bytes: total }];
}
