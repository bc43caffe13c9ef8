/** Reads a peer's card from the file, URL or well-known path that its definition names. */
import { readFile } from "node:fs/promises";
import type { Credentials } from "../client/credentials/credentials.js";
import { loadCard, parseCard } from "../client/discovery/fetch.js";
import { ClientError } from "../client/errors.js";
import { isUrl } from "../gate/identity/key-sets.js";
import type { PeerDefinition } from "./definition.js";
import type { PeerNetwork } from "./network.js";

/** Never sends a conditional request: an ETag may track only the card's version, and hide a new address or key. */
export async function readPeerCard(
  { url = "", card }: PeerDefinition,
  { network, credentials }: { network: PeerNetwork; credentials: Credentials | undefined },
): Promise<{ json: unknown; maxAge?: number | undefined }> {
  if (card !== undefined && !isUrl(card)) return { json: await parseCard(await readFile(card), card) };
  const request = { operation: "GetExtendedAgentCard", method: "GET", url: card ?? url, body: undefined } as const;
  const load = async () =>
    loadCard(url, { ...network, card, cardHeaders: await credentials?.({ ...request, headers: {} }) });
  try {
    const { json, fetched } = await load().catch((error) => {
      if (error instanceof ClientError && error.status === 401 && credentials?.renew?.(error)) return load();
      throw error;
    });
    return { json, maxAge: fetched?.maxAge };
  } catch (error) {
    // Replace the client's option name with the one that peers are configured with.
    const advice = credentials ? "check the one that cardAuth sends" : "set cardAuth";
    if (error instanceof ClientError) error.message = error.message.replace("set cardHeaders", advice);
    throw error;
  }
}
