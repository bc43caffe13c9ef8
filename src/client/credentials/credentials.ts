import type { OperationName } from "../../protocol/operations.js";
import type { ClientError } from "../errors.js";

export type HeaderMap = Record<string, string>;

/** A request about to be sent, to an origin that the user named or listed. */
export interface OutgoingRequest {
  operation: OperationName;
  method: string;
  url: string;
  /** The headers so far, with lower-case names, including those that earlier credentials added. */
  headers: HeaderMap;
  /** Exactly what is sent. For gRPC, the encoded message. */
  body: string | Uint8Array | undefined;
}

/** Called before every attempt. Returns the headers to add. */
export interface Credentials {
  (request: OutgoingRequest): HeaderMap | Promise<HeaderMap>;
  /** Called when the agent rejects the credentials. Return true to retry the request once. */
  renew?(refusal: ClientError): boolean;
}

/** A token, or a function that returns the current token. */
export type TokenSource = string | (() => string | Promise<string>);

export function bearer(token: TokenSource): Credentials {
  if (typeof token === "function") return async () => ({ authorization: `Bearer ${await token()}` });
  const headers = { authorization: `Bearer ${token}` };
  return () => headers;
}

export function apiKey(key: string, { header = "x-api-key" }: { header?: string } = {}): Credentials {
  const headers = { [header]: key };
  return () => headers;
}
