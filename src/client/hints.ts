import type { AgentInterface } from "../protocol/card.js";
import type { OperationName } from "../protocol/operations.js";
import { PROTOCOL_VERSION } from "../protocol/versions.js";
import { ClientError } from "./errors.js";

/** Every agent implements these, so METHOD_NOT_FOUND for one of them suggests another protocol version. */
const REQUIRED: OperationName[] = ["SendMessage", "GetTask"];

/** Appends advice to an error that suggests that the card has the wrong address or protocol version. */
export function withHint(error: unknown, operation: OperationName, chosen: AgentInterface): unknown {
  if (!(error instanceof ClientError)) return error;
  const hint = addressHint(error, operation, chosen) ?? versionHint(error, operation, chosen);
  if (!hint) return error;
  return new ClientError(error.code, `${error.message.replace(/\.$/, "")}. ${hint}`, { ...error, cause: error.cause });
}

function addressHint({ code, status, delivery }: ClientError, operation: OperationName, chosen: AgentInterface) {
  // If the operation was never sent, the error came from fetching the card.
  if (delivery === "unsent") return undefined;
  // On any other REST route, a 404 may be about the task.
  const mustExist = chosen.protocolBinding === "JSONRPC" || operation.startsWith("Send");
  const wrong = code === "REDIRECTED" || (code === "NOT_FOUND" && status === 404 && mustExist);
  return wrong ? "To call the agent at another address, set endpoint" : undefined;
}

function versionHint({ code }: ClientError, operation: OperationName, chosen: AgentInterface) {
  if (chosen.protocolBinding !== "JSONRPC") return undefined;
  const unknownMethod = code === "METHOD_NOT_FOUND" && REQUIRED.includes(operation);
  if (!unknownMethod && code !== "VERSION_NOT_SUPPORTED" && code !== "WRONG_VERSION") return undefined;
  return chosen.protocolVersion !== PROTOCOL_VERSION
    ? `It was called in A2A ${chosen.protocolVersion}. If it speaks only ${PROTOCOL_VERSION}, set card to a copy of its card that says so`
    : 'Its card says A2A 1.0. If it speaks 0.3, set protocols: ["0.3"]';
}
