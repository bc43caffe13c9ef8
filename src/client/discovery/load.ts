import { secureUrl } from "../network.js";
import { type FetchCardOptions, type FetchedCard, fetchCard, fetchCardAt } from "./fetch.js";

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
