import { CodedError } from "../protocol/errors.js";

export type EgressErrorCode = "REFUSED" | "REDIRECTED" | "TOO_LARGE" | "TIMED_OUT" | "UNREACHABLE";

/** An outbound request that was refused or failed. The message names the origin only: a path may hold a token. */
export class EgressError extends CodedError<EgressErrorCode> {
  override readonly name = "EgressError";
}
