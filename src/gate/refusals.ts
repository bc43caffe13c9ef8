import { A2AError, invalid, permissionDenied } from "../protocol/errors.js";
import type { Message } from "../protocol/types.js";
import type { Principal } from "../store/audit-record.js";
import { freeBuffer } from "../store/free-buffer.js";
import { containsCredential } from "./identity/sessions.js";
import type { PolicyVerdict } from "./policy.js";
import { requireScopes } from "./scopes.js";
import type { Session } from "./session.js";

/** A multiple of four, so that each slice of a file starts at a whole byte. */
const SLICE_DIGITS = 2 * 1024 * 1024;

/** Creates the error for a policy denial. The decision has already been audited. */
export const policyDenied = (message: string): A2AError =>
  new A2AError("PERMISSION_DENIED", message, { metadata: { cause: "POLICY" } });

export const isPolicyDenial = (error: A2AError): boolean => error.metadata.cause === "POLICY";

/** Throws unless the verdict allows the action now. For requests that cannot wait for a review or a new token. */
export function requireAllowedNow({ denied, review, scopes }: PolicyVerdict, { caller }: Principal): void {
  if (denied) throw policyDenied(denied);
  if (review) throw permissionDenied("Policy requires a review, which this request cannot wait for. Only a task can");
  if (scopes) requireScopes(caller, scopes);
}

/** Rejects a message that contains its own credential, since messages are stored and shown to models and approvers. */
export function rejectEmbeddedCredential(message: Message, session: Session): void {
  let found = containsCredential(session, message);
  for (const { raw } of message.parts) found ||= raw !== undefined && fileContainsCredential(session, raw);
  if (found) throw invalid("message", "contains the credential that it was sent with. Send that only in a header");
}

/** Decodes a slice at a time, since decoding a whole file takes three times its size. */
function fileContainsCredential(session: Session, base64: string): boolean {
  // Four digits are three bytes, the most that one of the credential's characters can take.
  const overlap = 4 * (session.credential?.value.length ?? 0);
  for (let start = 0; overlap > 0 && start < base64.length; start += SLICE_DIGITS) {
    const bytes = Buffer.from(base64.slice(start, start + SLICE_DIGITS + overlap), "base64");
    const found = containsCredential(session, bytes);
    freeBuffer(bytes);
    if (found) return true;
  }
  return false;
}
