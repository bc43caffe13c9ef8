import type { OperationName } from "../protocol/operations.js";
import { PROTOCOL_VERSION, type ProtocolVersion, VERSIONS } from "../protocol/versions.js";
import type { Credentials, HeaderMap, OutgoingRequest } from "./credentials/credentials.js";
import { ClientError, errorMessage, unsent } from "./errors.js";
import { type Bounds, raceDeadline } from "./time.js";

export interface Attempt extends Bounds {
  operation: OperationName;
  /** Later entries override earlier ones. */
  headers: (HeaderMap | undefined)[];
  credentials: readonly Credentials[];
  extensions: readonly string[] | undefined;
  idempotencyKey: string | undefined;
  lastEventId: number | undefined;
  maxBytes: number;
  maxStreamBytes: number;
  /** Receives a function that closes the stream, even during a pending read. Cheaper than a second AbortSignal. */
  onOpen?: ((disconnect: () => void) => void) | undefined;
}

/** Merges a request's headers, in this order: the user's, the binding's, the protocol's and the credentials'. */
export async function buildHeaders(
  attempt: Attempt,
  request: Omit<OutgoingRequest, "operation">,
  version: ProtocolVersion = PROTOCOL_VERSION,
): Promise<HeaderMap> {
  const { operation, extensions, idempotencyKey, lastEventId } = attempt;
  const headers: HeaderMap = {};
  for (const given of attempt.headers) add(headers, given);
  add(headers, request.headers);
  headers["a2a-version"] = version;
  if (extensions?.length) headers[VERSIONS[version].extensionsHeader.name] = extensions.join(",");
  if (idempotencyKey !== undefined) headers["idempotency-key"] = idempotencyKey;
  if (lastEventId !== undefined) headers["last-event-id"] = String(lastEventId);
  try {
    for (const credentials of attempt.credentials) {
      const added = credentials({ ...request, operation, headers });
      add(headers, added instanceof Promise ? await raceDeadline(attempt, added) : added);
    }
  } catch (error) {
    if (error instanceof ClientError) throw error;
    throw unsent("CREDENTIALS_FAILED", `The credentials failed: ${errorMessage(error)}`, error);
  }
  return headers;
}

function add(headers: HeaderMap, added: HeaderMap = {}): void {
  for (const [name, value] of Object.entries(added)) headers[name.toLowerCase()] = value;
}
