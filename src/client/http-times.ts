/** The times that a response states. A date counts from the response's own `Date`, so two clocks need not agree. */
import type { ResponseHeaders } from "./errors.js";

type Value = ResponseHeaders[string];

/** Any of the three forms of RFC 9110, in milliseconds, or NaN. One of them names no zone, and is in GMT too. */
export function httpDate(value: Value): number {
  const [, date] = /^([A-Za-z]{3}.* \d\d:\d\d:\d\d(?: \d{4})?)(?: GMT| UTC)?$/.exec(String(value)) ?? [];
  return date ? Date.parse(`${date} GMT`) : Number.NaN;
}

const seconds = (value: Value) => (/^\d+(\.\d+)?$/.test(String(value)) ? Number(value) * 1000 : undefined);
const until = (value: Value, { date }: ResponseHeaders) => httpDate(value) - (httpDate(date) || Date.now()) || 0;

/** The pause that a response asks for, in milliseconds. */
export function retryAfter(headers: ResponseHeaders): number {
  const value = headers["retry-after"];
  return seconds(value) ?? Math.max(until(value, headers), 0);
}

/** The milliseconds for which a private cache may use a response, if it says (RFC 9111, 4.2). Nonsense means none. */
export function freshFor(headers: ResponseHeaders): number | undefined {
  const control = String(headers["cache-control"]);
  // A no-cache that lists headers applies to those alone.
  if (/\bno-(store|cache(?!=))\b/i.test(control)) return 0;
  const maxAge = /(?:^|[\s,])max-age="?([^\s,"]*)/i.exec(control)?.[1];
  if (maxAge === undefined && headers.expires === undefined) return undefined;
  const lifetime = maxAge === undefined ? until(headers.expires, headers) : (seconds(maxAge) ?? 0);
  return Math.max(lifetime - (seconds(String(headers.age).split(",")[0]) ?? 0), 0);
}
