import { A2AError, invalid, permissionDenied } from "../protocol/errors.js";
import type { Message } from "../protocol/types.js";
import type { Principal } from "../store/audit-record.js";
import { containsCredential } from "./identity/sessions.js";
import type { PolicyVerdict } from "./policy.js";
import { requireScopes } from "./scopes.js";
import type { Session } from "./session.js";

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
  for (const { raw } of message.parts)
    found ||= raw !== undefined && containsCredential(session, Buffer.from(raw, "base64"));
  if (found) throw invalid("message", "contains the credential that it was sent with. Send that only in a header");
}
