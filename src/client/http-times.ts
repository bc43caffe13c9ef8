/** Parses time headers. Dates are measured from the response's own `Date`, so clock skew does not matter. */
import type { ResponseHeaders } from "./errors.js";

type HeaderValue = ResponseHeaders[string];

/** Parses the three date formats of RFC 9110 to milliseconds, or NaN. The format without a time zone is GMT too. */
export function parseHttpDate(value: HeaderValue): number {
  const [, date] = /^([A-Za-z]{3}.* \d\d:\d\d:\d\d(?: \d{4})?)(?: GMT| UTC)?$/.exec(String(value)) ?? [];
  return date ? Date.parse(`${date} GMT`) : Number.NaN;
}

const secondsToMs = (value: HeaderValue) => (/^\d+(\.\d+)?$/.test(String(value)) ? Number(value) * 1000 : undefined);
const msUntil = (value: HeaderValue, { date }: ResponseHeaders) =>
  parseHttpDate(value) - (parseHttpDate(date) || Date.now()) || 0;

/** The delay that a response's `Retry-After` asks for, in milliseconds. */
export function retryAfter(headers: ResponseHeaders): number {
  const value = headers["retry-after"];
  return secondsToMs(value) ?? Math.max(msUntil(value, headers), 0);
}

/** How long a private cache may use a response, in ms (RFC 9111, 4.2). Undefined if unstated, and 0 if invalid. */
export function freshFor(headers: ResponseHeaders): number | undefined {
  const control = String(headers["cache-control"]);
  // A no-cache that lists headers applies to those alone.
  if (/\bno-(store|cache(?!=))\b/i.test(control)) return 0;
  const maxAge = /(?:^|[\s,])max-age="?([^\s,"]*)/i.exec(control)?.[1];
  if (maxAge === undefined && headers.expires === undefined) return undefined;
  const lifetime = maxAge === undefined ? msUntil(headers.expires, headers) : (secondsToMs(maxAge) ?? 0);
  return Math.max(lifetime - (secondsToMs(String(headers.age).split(",")[0]) ?? 0), 0);
}
