/** Checks that a request comes from the agent. The cryptography loads on first use. */
import type { SignableRequest } from "../../keys/request-signature.js";
import type { TrustedKeys } from "../discovery/verify.js";
import { messageOf, unsent } from "../errors.js";
import { openNetwork, secureUrl } from "../network.js";
import type { NetworkOptions } from "../transport.js";
import { Refusal } from "./delivery.js";

/** A revoked key is trusted for this long. */
const KEYS_MS = 60_000;
/** After a signature that does not verify, keys of this age are fetched again, in case of a rotation. */
const REFETCH_MS = 1000;

/** Throws a Refusal unless the request has the agent's signature, and that covers `header`. */
export type CheckSigner = (request: Required<SignableRequest>, header: string) => Promise<void>;

export function signerCheck(keys: TrustedKeys | string | URL, options: NetworkOptions): CheckSigner {
  const fetched = typeof keys === "string" || keys instanceof URL;
  if (!fetched && !Array.isArray(keys?.keys)) {
    throw unsent(
      "INVALID_OPTION",
      "keys must be the agent's JWK set, or its URL, which ends in /.well-known/jwks.json",
    );
  }
  const keysOfAge = fetched ? keyFetcher(secureUrl(keys, options), options) : async () => keys;
  return async (request, header) => {
    const { verifyRequest } = await import("../../keys/request-signature.js");
    const { covers, presentedSignatures } = await import("../../keys/signature-base.js");
    try {
      const signatures = presentedSignatures({ ...request, url: String(request.url) });
      if (!signatures.every(({ input }) => covers(input, header))) throw new Error(`${header} is not signed`);
      await verifyRequest(request, await keysOfAge(KEYS_MS)).catch(async () =>
        verifyRequest(request, await keysOfAge(REFETCH_MS)),
      );
    } catch (error) {
      throw error instanceof Refusal ? error : new Refusal(401, messageOf(error));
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
      // Asked for again soon, but not with every request.
      if (last) last.at = Date.now() - KEYS_MS + REFETCH_MS;
      throw new Refusal(503, `The agent's keys could not be read from ${url.origin}: ${messageOf(error)}`);
    } finally {
      await network.close();
    }
  }
  return (maxAge) => {
    if (!last || Date.now() - last.at >= maxAge) last = { at: Date.now(), keys: fetchKeys() };
    return last.keys;
  };
}
