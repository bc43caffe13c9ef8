import { A2AError } from "../../protocol/errors.js";

const INVALID_TOKEN = 'Bearer realm="legate", error="invalid_token"';

/** Creates a 401. The message must not contain any part of the credential. */
export function unauthenticated(message: string, challenge = INVALID_TOKEN): A2AError {
  return new A2AError("UNAUTHENTICATED", message, { headers: { "www-authenticate": challenge } });
}

/** A 401 that a setting could fix. `advice` reveals the configuration, so only operators see it. */
export class TokenRejected extends A2AError {
  constructor(
    message: string,
    readonly advice: string,
  ) {
    super("UNAUTHENTICATED", message, { headers: { "www-authenticate": INVALID_TOKEN } });
  }
}

/** Creates a 503 for a credential that cannot be checked now. A 401 would make the caller discard a valid one. */
export function unavailable(message: string, cause?: unknown): A2AError {
  return new A2AError("UNAVAILABLE", message, { headers: { "retry-after": "2" }, cause });
}

export const tooManyChecks = (): A2AError => unavailable("Too many new credentials are being checked. Try again");

export function isUnauthenticated(error: unknown): error is A2AError {
  return error instanceof A2AError && error.code === "UNAUTHENTICATED";
}
