export type KeyErrorCode = "INVALID_SECRET" | "CANNOT_OPEN" | "INVALID_KEY" | "INVALID_SIGNATURE" | "WRONG_ENVIRONMENT";

/** A secret, key or signature that cannot be used. The message never contains key material. */
export class KeyError extends Error {
  override readonly name = "KeyError";
  readonly code: KeyErrorCode;

  constructor(code: KeyErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
