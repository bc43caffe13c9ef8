/** What one attempt at a request carries beside its body. */
import type { OperationName } from "../protocol/operations.js";
import { PROTOCOL_VERSION, type ProtocolVersion, VERSIONS } from "../protocol/versions.js";
import type { Credentials, HeaderMap, OutgoingRequest } from "./credentials/credentials.js";
import { ClientError, messageOf, unsent } from "./errors.js";
import { type Bounds, within } from "./time.js";

export interface Attempt extends Bounds {
  operation: OperationName;
  /** Later ones win. */
  headers: (HeaderMap | undefined)[];
  credentials: readonly Credentials[];
  extensions: readonly string[] | undefined;
  idempotencyKey: string | undefined;
  lastEventId: number | undefined;
  maxBytes: number;
  maxStreamBytes: number;
  /** Is given a function that ends the stream, also while a read is pending. It costs less than a second signal. */
  onOpen?: ((disconnect: () => void) => void) | undefined;
}

/** All the headers of a request: the user's, the binding's, the protocol's and last the credentials. */
export async function headersFor(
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
      add(headers, added instanceof Promise ? await within(attempt, added) : added);
    }
  } catch (error) {
    if (error instanceof ClientError) throw error;
    throw unsent("CREDENTIALS_FAILED", `The credentials failed: ${messageOf(error)}`, error);
  }
  return headers;
}

function add(headers: HeaderMap, added: HeaderMap = {}): void {
  for (const [name, value] of Object.entries(added)) headers[name.toLowerCase()] = value;
}
