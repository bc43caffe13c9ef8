/** Checks error codes, version negotiation and capabilities, using only requests about a task that does not exist. */
import { bearer, type ErrorCode } from "../client/index.js";
import { ERRORS } from "../protocol/errors.js";
import { PROTOCOL_VERSION } from "../protocol/versions.js";
import { type Finding, fault, ok, skipped, warning } from "./finding.js";
import { describeOutcome, firstEvent, isRefusal, type RequestOutcome, toOutcome } from "./outcome.js";
import type { CheckedInterface } from "./subject.js";

/** A version that no agent speaks. */
const FUTURE = "99.0";

function expectError(check: string, request: string, code: ErrorCode, outcome: RequestOutcome, level = fault): Finding {
  if (outcome.error?.code === code) return ok(check, `${request} gives ${code}`);
  if (isRefusal(outcome)) return skipped(check, `${request} is refused to this caller`, "Give a token that may ask it");
  const { rpc, http, status } = ERRORS[code];
  const fix = `Answer with ${code}: ${rpc} in JSON-RPC, ${http} in HTTP+JSON, ${status} in gRPC`;
  return level(check, `${request} was answered with ${describeOutcome(outcome)}`, fix);
}

export async function* examineOperations(
  { owner, options }: CheckedInterface,
  missing: RequestOutcome,
): AsyncGenerator<Finding> {
  const id = crypto.randomUUID();
  yield expectError("errors.get", "GetTask of a missing task", "TASK_NOT_FOUND", missing);
  yield expectError(
    "errors.cancel",
    "CancelTask of a missing task",
    "TASK_NOT_FOUND",
    await toOutcome(owner.cancel(id)),
  );
  if (owner.interface.protocolVersion !== PROTOCOL_VERSION) return;

  const listed = await toOutcome(owner.call("ListTasks", { pageSize: 1, historyLength: 0 }));
  if (listed.value) yield ok("operations.list", "ListTasks gives a valid page");
  else if (!isRefusal(listed))
    yield fault(
      "operations.list",
      `ListTasks was answered with ${describeOutcome(listed)}`,
      "Implement it: A2A 1.0 requires it",
    );

  // Send the version as a credential, since the client lets only credentials override its own headers.
  const { token } = options.connection;
  const credentials = [...(token === undefined ? [] : [bearer(token)]), () => ({ "a2a-version": FUTURE })];
  const future = await toOutcome(owner.get(id, { credentials }));
  yield expectError("versions.unknown", `A2A-Version: ${FUTURE}`, "VERSION_NOT_SUPPORTED", future);

  const { streaming, pushNotifications, extendedAgentCard } = owner.card.capabilities;
  const subscribed = await toOutcome(firstEvent(owner.open("SubscribeToTask", { id })));
  yield streaming
    ? expectError("capabilities.streaming", "SubscribeToTask of a missing task", "TASK_NOT_FOUND", subscribed)
    : undeclared("capabilities.streaming", "SubscribeToTask", "UNSUPPORTED_OPERATION", subscribed);
  const hooked = await toOutcome(owner.getWebhook(id, id));
  yield pushNotifications
    ? expectError("capabilities.push", "Reading a missing task's push configuration", "TASK_NOT_FOUND", hooked)
    : undeclared("capabilities.push", "Reading a push configuration", "PUSH_NOTIFICATION_NOT_SUPPORTED", hooked);
  if (!extendedAgentCard) return;
  const extended = await toOutcome(owner.extendedCard());
  if (extended.value) yield ok("capabilities.extended-card", "The extended card is valid");
  else if (!isRefusal(extended)) {
    const saw = `GetExtendedAgentCard was answered with ${describeOutcome(extended)}`;
    yield fault("capabilities.extended-card", saw, "Serve one, or take extendedAgentCard off the card");
  }
}

/** Only a warning: a client that follows the card never makes this request. */
const undeclared = (check: string, request: string, code: ErrorCode, outcome: RequestOutcome) =>
  expectError(check, `${request}, which the card does not offer,`, code, outcome, warning);
