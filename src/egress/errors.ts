export type EgressErrorCode = "REFUSED" | "REDIRECTED" | "TOO_LARGE" | "TIMED_OUT" | "UNREACHABLE";

/** An outbound request that was refused or failed. The message names the origin only: a path may hold a token. */
export class EgressError extends Error {
  override readonly name = "EgressError";
  readonly code: EgressErrorCode;

  constructor(code: EgressErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
