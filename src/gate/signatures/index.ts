/** Verifies HTTP message signatures (RFC 9421), after the body has been read. */
import type { Egress } from "../../egress/index.js";
import { invalidSignature, KeyError } from "../../keys/errors.js";
import { parseSignatures, signatureAgent } from "../../keys/signature-base.js";
import { isInForce } from "../../keys/signing-key.js";
import { A2AError } from "../../protocol/errors.js";
import type { SignaturesConfig } from "../identity/config.js";
import type { ReplayCache } from "../identity/possession.js";
import { type BaseUrls, requestUrl } from "../identity/request-url.js";
import { signedSession } from "../identity/sessions.js";
import type { Incoming, Session } from "../session.js";
import { openVerifyingKeys, type VerifyingKey } from "./keys.js";
import { verifyProof } from "./proof.js";

export interface SignatureOptions {
  signatures: SignaturesConfig;
  egress: Egress;
  baseUrls: BaseUrls;
  replays: ReplayCache;
  /** Called with the signed session, so that it can check the key in `signedBy`. */
  isRevoked?(session: Session): boolean;
  /** Called for each rejection. If it returns true, as in monitor mode, the request continues as unsigned. */
  monitor?(refusal: A2AError, session: Session, incoming: Incoming): boolean;
  onError?(error: Error): void;
}

/** `body` is the bytes as they were sent: before decompression, and for gRPC the encoded message. */
export type VerifySignature = (session: Session, incoming: Incoming, body?: Uint8Array) => Session | Promise<Session>;

const NO_BODY = new Uint8Array();
const REFUSAL_HEADERS = {
  "www-authenticate": 'Signature realm="legate"',
  "accept-signature": 'sig1=("@method" "@authority" "@path" "@query" "content-digest");created;expires',
};

/** The verifier returns a session whose `signedBy` identifies the key, or throws UNAUTHENTICATED. */
export async function createSignatureVerifier(options: SignatureOptions): Promise<VerifySignature> {
  const { signatures, baseUrls, replays, isRevoked, monitor } = options;
  const findKey = await openVerifyingKeys(signatures, options);

  function signedWith(session: Session, { agent, tenant, jwk, thumbprint }: VerifyingKey): Session {
    const { caller } = session;
    if ((agent ?? caller.agent) !== caller.agent || (tenant ?? caller.tenant) !== caller.tenant) {
      throw invalidSignature("The signing key belongs to another caller than the credential");
    }
    const signed = signedSession(session, thumbprint);
    if (!isInForce(jwk) || isRevoked?.(signed)) throw invalidSignature("The signing key has expired or was revoked");
    return signed;
  }

  async function verify(session: Session, incoming: Incoming, body: Uint8Array): Promise<Session> {
    const message = { method: incoming.method, url: requestUrl(incoming, baseUrls), headers: incoming.headers };
    let signed: Session | undefined;
    // Mark every signature by a known key as used, or the request could be replayed with the first one removed.
    for (const signature of parseSignatures(message)) {
      const signer = await findKey(signature.keyId, () => signatureAgent(message, signature.input));
      if (!signer) continue;
      const { use, until } = await verifyProof(signature, signer, { message, body });
      const admitted = signedWith(session, signer);
      if (!(await replays.claim(use, until)))
        throw invalidSignature("The signature was already used. Sign each attempt");
      signed ??= admitted;
    }
    if (!signed) throw invalidSignature("The request is signed by no listed key or agent");
    return signed;
  }

  return (session, incoming, body = NO_BODY) => {
    const { signature, "signature-input": input } = incoming.headers;
    if (!signatures.required && signature === undefined && input === undefined) return session;
    return verify(session, incoming, body).catch((error) => {
      const refusal =
        error instanceof KeyError
          ? new A2AError("UNAUTHENTICATED", error.message, { headers: { ...REFUSAL_HEADERS } })
          : error;
      if (refusal instanceof A2AError && monitor?.(refusal, session, incoming)) return session;
      throw refusal;
    });
  };
}
