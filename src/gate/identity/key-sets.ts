import { readFile } from "node:fs/promises";
import type { JWK } from "jose";
import { z } from "zod";
import type { Egress, Outbound, RequestOptions } from "../../egress/index.js";
import { KeyError } from "../../keys/errors.js";
import type { KeySource } from "./config.js";
import { type Refreshed, refreshed } from "./refreshed.js";

export const isUrl = (source: string) => /^https?:\/\//i.test(source);

const keySet = z.object({ keys: z.array(z.looseObject({ kty: z.string() })).max(1000) });

/** A JWK set that an operator wrote. A private key in it is a mistake worth stopping for. */
export const publicKeySet = keySet.refine(
  ({ keys }) => keys.every((key) => !("d" in key || "k" in key)),
  "must hold public keys only",
);

export interface KeySetOptions<T> {
  name: string;
  /** Turns the keys into what verification uses, once for each load. */
  prepare(keys: JWK[]): T | Promise<T>;
  onError?(error: Error): void;
}

/** Keeps a configured JWK set up to date. A bad file or a forbidden URL fails now, rather than on the first request. */
export async function openKeySet<T>(
  source: KeySource,
  options: KeySetOptions<T> & { egress: Egress; plaintext?: boolean },
): Promise<Refreshed<T>> {
  if (typeof source === "string" && isUrl(source)) {
    const origin = options.egress.configured(source, { plaintext: options.plaintext });
    return remoteKeySet(() => getJson(origin, source), options);
  }
  const load = async () => options.prepare(typeof source === "string" ? await readKeys(source) : source.keys);
  const maxAge = typeof source === "string" ? 2000 : Number.POSITIVE_INFINITY;
  return refreshed({ ...options, load, maxAge, initial: await load() });
}

export function remoteKeySet<T>(download: () => Promise<unknown>, options: KeySetOptions<T>): Refreshed<T> {
  const load = async () => options.prepare(keySet.parse(await download()).keys);
  return refreshed({ ...options, load, maxAge: 300_000 });
}

/** Requests a JSON document, and throws on any status but 200. */
export async function getJson(outbound: Outbound, url: string, options?: RequestOptions): Promise<unknown> {
  const { status, body } = await outbound.request(url, { timeout: 5000, ...options });
  if (status !== 200) throw new Error(`${url} answered ${status}`);
  return JSON.parse(new TextDecoder().decode(body));
}

async function readKeys(path: string): Promise<JWK[]> {
  const text = new TextDecoder().decode(await readFile(path));
  try {
    return publicKeySet.parse(JSON.parse(text)).keys;
  } catch {
    // The parser's own message would quote the file, which may be a private key.
    throw new KeyError("INVALID_KEY", `${path} must be a JWK set of public keys, in UTF-8 JSON: {"keys": [...]}`);
  }
}
