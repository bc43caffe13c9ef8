import { ClientError } from "../client/errors.js";
import { CodedError } from "../protocol/errors.js";

export type PeerErrorCode =
  | "UNKNOWN_PEER"
  | "PEER_EXISTS"
  | "PEER_CHANGED"
  | "PEER_QUARANTINED"
  | "PEER_REVOKED"
  | "PEER_UNVERIFIED"
  | "PEER_UNREACHABLE"
  | "NO_TOKEN";

/** A peer cannot be used, or no token can be issued for it. The message is written for operators. */
export class PeerError extends CodedError<PeerErrorCode> {
  override readonly name = "PeerError";
}

/** Whether the connection to a peer failed. False for any error that the peer itself sent. */
export const isUnreachable = (error: unknown): boolean =>
  error instanceof ClientError
    ? error.code === "UNREACHABLE"
    : error instanceof PeerError && error.code === "PEER_UNREACHABLE";

/** Wider than `isUnreachable`: also true when the peer answered that it is unavailable or rate limited. */
export const isTransient = (error: unknown) => (error instanceof ClientError ? error.transient : isUnreachable(error));
