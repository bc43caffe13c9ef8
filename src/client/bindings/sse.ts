/** Parses a streaming response, as server-sent events or newline-delimited JSON, and enforces its size limits. */
import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { Attempt } from "../attempt.js";
import { tooLarge } from "../errors.js";

export interface ServerEvent extends EventSourceMessage {
  /** The size of `data` in UTF-8. */
  bytes: number;
  /** The reconnection delay that the stream has asked for, in milliseconds. */
  retry?: number | undefined;
}

const encoder = new TextEncoder();

type StreamFormat = "events" | "lines";

/** Returns "events" for server-sent events, "lines" for newline-delimited JSON, and undefined for anything else. */
export function streamFormat(contentType: string): StreamFormat | undefined {
  if (/^text\/event-stream/i.test(contentType)) return "events";
  return /^application\/(x-)?(ndjson|jsonl)/i.test(contentType) ? "lines" : undefined;
}

/** Detects server-sent events that are mislabelled, for example as `text/plain`. No JSON text starts like this. */
const FIRST_FIELD = /^\s*(data|event|id|retry)?:/;
const FIRST_FIELD_WITHIN = 64;

/** Yields the events that each chunk completes. A body that is not a stream counts as a single event. */
export async function* readEvents(
  body: AsyncIterable<Uint8Array>,
  labelled: StreamFormat | undefined,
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
  let format = labelled;
  let whole = "";
  let total = 0;
  let sinceEvent = 0;
  let afterReturn = false;
  // Each line is fed to the parser as the data of one event.
  if (format === "lines") parser.feed("data:");
  for await (const chunk of body) {
    let text = decoder.decode(chunk, { stream: true });
    ascii &&= text.length === chunk.length;
    if (!format && whole.length < FIRST_FIELD_WITHIN && FIRST_FIELD.test(whole + text)) {
      format = "events";
      text = whole + text;
    }
    if (!format) whole += text;
    else if (format === "lines") parser.feed(text.replace(/[\r\n]+/g, "\n\ndata:"));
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
  // Some servers leave out the blank line after the last event. One that was cut short fails as JSON.
  if (format) parser.feed("\n\n");
  yield format ? ready : [{ data: whole, bytes: total }];
}
