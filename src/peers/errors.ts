export type PeerErrorCode =
  | "UNKNOWN_PEER"
  | "PEER_EXISTS"
  | "PEER_CHANGED"
  | "PEER_QUARANTINED"
  | "PEER_REVOKED"
  | "PEER_UNVERIFIED"
  | "PEER_UNREACHABLE"
  | "NO_TOKEN";

/** The registry will not give a peer, or cannot get a token for it. The message is for operators. */
export class PeerError extends Error {
  override readonly name = "PeerError";

  constructor(
    readonly code: PeerErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
