import { EffectRefused } from "../../agent/effect.js";
import { retryAfter } from "../../client/http-times.js";

const MAX_DEPTH = 5;

/**
 * The milliseconds that an error asks its caller to wait, or 0. The AI SDK's errors have `responseHeaders`, and wrap
 * one another as `lastError`. The OpenAI and Anthropic SDKs' errors and a thrown `Response` have `headers`. Those of
 * HTTP clients such as ky and axios have a `response`.
 */
export function requestedDelay(error: unknown, depth = 0): number {
  if (typeof error !== "object" || error === null || depth > MAX_DEPTH) return 0;
  const { headers, responseHeaders, response, lastError, cause }: Record<string, unknown> = Object(error);
  const stated = error instanceof EffectRefused ? error.retryAfter : undefined;
  const inner = [response, lastError, cause].map((wrapped) => requestedDelay(wrapped, depth + 1));
  return Math.max(stated || 0, delayInHeaders(responseHeaders ?? headers), ...inner);
}

/** Accepts a plain object, or any implementation of `Headers`. */
function delayInHeaders(given: unknown): number {
  if (typeof given !== "object" || given === null) return 0;
  const entries: unknown[] = Symbol.iterator in given ? Array.from(Object(given)) : Object.entries(given);
  const pairs = entries.filter(Array.isArray).filter(([, value]) => ["string", "number"].includes(typeof value));
  const headers = Object.fromEntries(pairs.map(([name, value]) => [String(name).toLowerCase(), String(value)]));
  // Model APIs send this more precise header beside the standard one.
  const precise = Number(headers["retry-after-ms"]);
  return precise > 0 ? precise : retryAfter(headers);
}
