import type { JSONVisitor } from "jsonc-parser";
import { CARD_PATH, LEGACY_CARD_PATH } from "../../protocol/card.js";
import { parseJson } from "../../protocol/json.js";
import { toInvalidParams } from "../../protocol/validation-error.js";
import { checkJson } from "../../protocol/values.js";
import { PROTOCOL_VERSION } from "../../protocol/versions.js";
import { ClientError, errorMessage, type ResponseHeaders, unsent } from "../errors.js";
import { freshFor, parseHttpDate } from "../http-times.js";
import { openNetwork, secureUrl } from "../network.js";
import { type NetworkOptions, transportError } from "../transport.js";

/** A card as it was served: neither validated nor verified. */
export interface FetchedCard {
  url: string;
  json: unknown;
  etag: string | undefined;
  /** How long the server allows the card to be cached, in milliseconds, if it says. */
  maxAge: number | undefined;
  /** The response's headers, as updated by each revalidation. */
  headers: ResponseHeaders;
}

export interface FetchCardOptions extends NetworkOptions {
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** In milliseconds. 10 s by default. */
  timeout?: number;
  /** An earlier result from the same address. It is reused if the server responds 304 Not Modified. */
  previous?: FetchedCard;
}

const CARD_BYTES = 2 ** 20;
const CARD_DEPTH = 64;
const ELSEWHERE = "If the card is elsewhere, set card to its address";

/** Fetches the card from `address` if that ends in `.json`, and otherwise from a well-known path under it. */
export async function fetchCard(address: string | URL, options: FetchCardOptions = {}): Promise<FetchedCard> {
  const base = secureUrl(address, options);
  if (base.pathname.endsWith(".json")) return fetchCardAt(base, options);
  const under = (path: string) => Object.assign(new URL(base), { pathname: base.pathname.replace(/\/$/, "") + path });
  try {
    return await fetchCardAt(under(CARD_PATH), options);
  } catch (error) {
    // Servers answer a path that they do not know with 404, and some with 401, 403, 405 or a web page.
    if (!(error instanceof ClientError && error.code === "INVALID_CARD" && error.status)) throw error;
    return fetchCardAt(under(LEGACY_CARD_PATH), options).catch((second: ClientError) => {
      throw second.code === "INVALID_CARD" && second.status ? error : second;
    });
  }
}

export async function fetchCardAt(url: URL, options: FetchCardOptions): Promise<FetchedCard> {
  const previous = options.previous?.url === url.href ? options.previous : undefined;
  const { status, headers, body } = await get(url, previous && conditionalHeaders(previous), options);
  if (status === 304 && previous) {
    // RFC 9111, 4.3.4: headers that the 304 omits keep their cached values, and the card's age is reset.
    const { age: _, date: __, ...kept } = previous.headers;
    return { ...previous, ...caching({ ...kept, ...headers }) };
  }
  const isPage = /^\s*</.test(new TextDecoder().decode(body.subarray(0, 64)));
  if (status >= 300 || isPage) {
    const code = status >= 500 || status === 429 ? "UNAVAILABLE" : "INVALID_CARD";
    const found = status >= 300 ? `HTTP ${status}` : "a web page";
    const message = `${url.origin}${url.pathname} answered with ${found}, not with a card${adviceFor(status)}`;
    throw new ClientError(code, message, { delivery: "unsent", status, headers });
  }
  return { url: url.href, json: await parseCard(body, url.origin), ...caching(headers) };
}

function adviceFor(status: number): string {
  if (status === 401 || status === 403) return ". If the card needs a credential, set cardHeaders";
  return status >= 500 || status === 429 ? "" : `. ${ELSEWHERE}`;
}

/** Parses a card's bytes. `source` names where they came from. */
export async function parseCard(body: Uint8Array, source: string): Promise<unknown> {
  try {
    const json = parseJson(body, CARD_DEPTH);
    checkJson(json, { depth: CARD_DEPTH, strict: false });
    return json;
  } catch (thrown) {
    const error = toInvalidParams(thrown, "card");
    // The line search is recursive, so it can fail on deep nesting. The parse error already reports that case.
    const where = await findErrorLine(body).catch(() => "");
    const message = `The card at ${source} cannot be read. ${errorMessage(error)}${where}. ${ELSEWHERE}`;
    throw unsent("INVALID_CARD", message, error);
  }
}

/** Locates a syntax error. Cards are often written by hand, and JSON.parse reports no line number. */
async function findErrorLine(body: Uint8Array): Promise<string> {
  const { visit, printParseErrorCode } = await import("jsonc-parser");
  let where = "";
  const visitor: JSONVisitor = {
    onError(code, _offset, _length, line) {
      where ||= ` (line ${line + 1}:${printParseErrorCode(code).replace(/[A-Z]/g, " $&").toLowerCase()})`;
    },
  };
  visit(new TextDecoder().decode(body), visitor, { disallowComments: true });
  return where;
}

const caching = (headers: ResponseHeaders) => ({ headers, etag: headers.etag?.toString(), maxAge: freshFor(headers) });

function conditionalHeaders({ etag, headers }: FetchedCard): Record<string, string> | undefined {
  if (/\bno-store\b/i.test(String(headers["cache-control"]))) return undefined;
  if (etag) return { "if-none-match": etag };
  // Last-Modified has one-second resolution, so it is unreliable for a card served in the second that it changed.
  const modified = headers["last-modified"];
  return parseHttpDate(modified) < parseHttpDate(headers.date) ? { "if-modified-since": String(modified) } : undefined;
}

async function get(url: URL, condition: Record<string, string> | undefined, options: FetchCardOptions) {
  const { signal, timeout = 10_000 } = options;
  // Without the version header, a server that supports both versions may return its 0.3 card.
  const headers = { accept: "application/json", "a2a-version": PROTOCOL_VERSION, ...options.headers, ...condition };
  const request = { headers, signal, timeout, maxBytes: CARD_BYTES };
  const network = openNetwork(options);
  try {
    return await network.transport(url.origin).request(url.href, request);
  } catch (error) {
    const { code, message, cause } = transportError(error, request);
    // `delivery` describes the caller's operation, which has not been sent yet.
    if (code === "TOO_LARGE") {
      throw unsent(code, `The card is larger than ${CARD_BYTES} bytes. To use it anyway, set card to a copy`, cause);
    }
    throw unsent(code, code === "REDIRECTED" ? `${message}. ${ELSEWHERE}` : message, cause);
  } finally {
    await network.close();
  }
}

export const isAddress = (card: unknown): card is string | URL => typeof card === "string" || card instanceof URL;

/** Returns the unvalidated JSON of `options.card`, or else of the card at the well-known path under `address`. */
export async function loadCard(
  address: string | URL,
  options: FetchCardOptions & { card?: string | URL | object; cardHeaders?: Record<string, string> },
): Promise<{ json: unknown; fetched?: FetchedCard }> {
  const { card, cardHeaders: headers, transport, tls, plaintext, timeout, previous } = options;
  if (card && !isAddress(card)) return { json: typeof card === "function" ? await card() : card };
  const fetching = { headers, transport, tls, plaintext, timeout, previous };
  const fetched = await (card ? fetchCardAt(secureUrl(card, options), fetching) : fetchCard(address, fetching));
  return { json: fetched.json, fetched };
}
