/** Verifies the agent's signature on a webhook request. The cryptography is loaded on first use. */
import type { SignableRequest } from "../../keys/request-signature.js";
import type { TrustedKeys } from "../discovery/verify.js";
import { errorMessage, unsent } from "../errors.js";
import { openNetwork, secureUrl } from "../network.js";
import type { NetworkOptions } from "../transport.js";
import { WebhookRejected } from "./delivery.js";

/** How long fetched keys are cached, and so how long a revoked key may still be accepted. */
const KEYS_MS = 60_000;
/** When a signature fails, keys older than this are fetched again, in case the agent has rotated them. */
const REFETCH_MS = 1000;

/** Throws WebhookRejected unless the request has a valid signature of the agent's that covers `header`. */
export type CheckSigner = (request: Required<SignableRequest>, header: string) => Promise<void>;

export function createSignerCheck(keys: TrustedKeys | string | URL, options: NetworkOptions): CheckSigner {
  const fetched = typeof keys === "string" || keys instanceof URL;
  if (!fetched && !Array.isArray(keys?.keys)) {
    const message = "keys must be the agent's JWK set, or its URL, which ends in /.well-known/jwks.json";
    throw unsent("INVALID_OPTION", message);
  }
  const getKeys = fetched ? keyFetcher(secureUrl(keys, options), options) : async () => keys;
  return async (request, header) => {
    const { verifyRequest } = await import("../../keys/request-signature.js");
    const { covers, parseSignatures } = await import("../../keys/signature-base.js");
    try {
      const signatures = parseSignatures({ ...request, url: String(request.url) });
      if (!signatures.every(({ input }) => covers(input, header))) throw new Error(`${header} is not signed`);
      await verifyRequest(request, await getKeys(KEYS_MS)).catch(async () =>
        verifyRequest(request, await getKeys(REFETCH_MS)),
      );
    } catch (error) {
      throw error instanceof WebhookRejected ? error : new WebhookRejected(401, errorMessage(error));
    }
  };
}

function keyFetcher(url: URL, options: NetworkOptions): (maxAge: number) => Promise<TrustedKeys> {
  let last: { at: number; keys: Promise<TrustedKeys> } | undefined;
  async function fetchKeys(): Promise<TrustedKeys> {
    const network = openNetwork(options);
    try {
      const { status, body } = await network
        .transport(url.origin)
        .request(url.href, { timeout: 5000, maxBytes: 2 ** 18 });
      const keys = status === 200 && JSON.parse(new TextDecoder().decode(body));
      if (!Array.isArray(keys?.keys)) throw new Error("it is not a JWK set");
      return keys;
    } catch (error) {
      // Cache the failure for REFETCH_MS only.
      if (last) last.at = Date.now() - KEYS_MS + REFETCH_MS;
      throw new WebhookRejected(503, `The agent's keys could not be read from ${url.origin}: ${errorMessage(error)}`);
    } finally {
      await network.close();
    }
  }
  return (maxAge) => {
    if (!last || Date.now() - last.at >= maxAge) last = { at: Date.now(), keys: fetchKeys() };
    return last.keys;
  };
}
