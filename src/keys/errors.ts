import { CodedError } from "../protocol/errors.js";

export type KeyErrorCode = "INVALID_SECRET" | "CANNOT_OPEN" | "INVALID_KEY" | "INVALID_SIGNATURE" | "WRONG_ENVIRONMENT";

/** A secret, key or signature that cannot be used. The message never contains key material. */
export class KeyError extends CodedError<KeyErrorCode> {
  override readonly name = "KeyError";
}

export const invalidSignature = (message: string) => new KeyError("INVALID_SIGNATURE", message);
