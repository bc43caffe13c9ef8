import { readFile } from "node:fs/promises";
import type { JWK } from "jose";
import type { Egress, Outbound, RequestOptions } from "../../egress/index.js";
import { parseKeyFile, usableKeys } from "../../keys/key-set.js";
import { type CachedDocument, cacheDocument } from "./cached-document.js";
import type { KeySource } from "./config.js";

export const isUrl = (source: string) => /^https?:\/\//i.test(source);

export interface KeySetOptions<T> {
  name: string;
  /** Converts the keys to the form that verification uses. Called once per load. */
  prepare(keys: JWK[]): T | Promise<T>;
  onError?(error: Error): void;
}

/** Opens a JWK set and keeps it up to date. A bad file or a forbidden URL fails now, not on the first request. */
export async function openKeySet<T>(
  source: KeySource,
  options: KeySetOptions<T> & { egress: Egress; plaintext?: boolean },
): Promise<CachedDocument<T>> {
  if (typeof source === "string" && isUrl(source)) {
    const origin = options.egress.configured(source, { plaintext: options.plaintext });
    return remoteKeySet(() => getJson(origin, source), options);
  }
  const load = typeof source === "string" ? fileReader(source, options) : async () => options.prepare(source.keys);
  const maxAge = typeof source === "string" ? 2000 : Number.POSITIVE_INFINITY;
  return cacheDocument({ ...options, load, maxAge, initial: await load() });
}

export function remoteKeySet<T>(download: () => Promise<unknown>, options: KeySetOptions<T>): CachedDocument<T> {
  const load = async () => options.prepare(usableKeys(await download()));
  return cacheDocument({ ...options, load, maxAge: 300_000 });
}

/** Requests a JSON document, and throws on any status but 200. */
export async function getJson(outbound: Outbound, url: string, options?: RequestOptions): Promise<unknown> {
  const { status, body } = await outbound.request(url, { timeout: 5000, ...options });
  if (status !== 200) throw new Error(`${url} answered ${status}`);
  return JSON.parse(new TextDecoder().decode(body));
}

/** Reuses the parsed keys while the file is unchanged, because importing them is slow. */
function fileReader<T>(path: string, { prepare }: KeySetOptions<T>): () => Promise<T> {
  let last: { text: string; keys: Promise<T> } | undefined;
  return async () => {
    const text = new TextDecoder().decode(await readFile(path));
    if (text !== last?.text) last = { text, keys: parseKeyFile(text, path).then(prepare) };
    return last.keys;
  };
}
