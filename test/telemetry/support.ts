import { text } from "node:stream/consumers";
import { loopback } from "../support/loopback.js";

export const TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
export const CALLER = "00f067aa0ba902b7";
export const traceparent = `00-${TRACE}-${CALLER}-01`;
/** Options of a REST call that is part of the caller's trace. */
export const traced = { headers: { traceparent } };

export const TOKEN = "token-of-the-scraper";

const plain = (pairs) => Object.fromEntries(pairs.map(({ key, value }) => [key, Object.values(value)[0]]));

/** An OTLP receiver. `status` may be replaced, and gives the answer to each request. */
export async function receiver(status = () => 200) {
  const [requests, spans] = [[], []];
  const { url, stop } = await loopback(async (request, response) => {
    const body = await text(request);
    requests.push({ path: request.url, headers: request.headers, body });
    response.statusCode = status();
    for (const { resource, scopeSpans } of response.statusCode === 200 ? JSON.parse(body).resourceSpans : []) {
      const service = plain(resource.attributes)["service.name"];
      for (const span of scopeSpans.flatMap((scope) => scope.spans))
        spans.push({ ...span, service, attributes: plain(span.attributes) });
    }
    response.end("{}");
  });
  return {
    url,
    stop,
    requests,
    spans,
    /** The `telemetry` key that exports to it. */
    telemetry: (more = {}) => ({ otlp: { endpoint: url, ...more } }),
    named: (name) => spans.filter((span) => span.name === name),
    /** The spans from the caller's down to this one. It ends early where a parent is missing. */
    ancestry(span) {
      const line = [];
      for (let at = span; at; at = spans.find(({ spanId }) => spanId === at.parentSpanId)) line.unshift(at);
      return line;
    },
  };
}

export const names = (spans) => spans.map(({ name }) => name);

/** The samples of a scrape, each under its name and labels as they were written. */
export async function scrape({ url }) {
  const response = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } });
  const lines = (await response.text()).split("\n").filter((line) => line && !line.startsWith("#"));
  return Object.fromEntries(lines.map((line) => [line.replace(/ \S+$/, ""), Number(line.split(" ").at(-1))]));
}
