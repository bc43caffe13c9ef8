/** Writes errors as REST and JSON-RPC bodies, and parses the error bodies of any server. */
import { A2AError, ERRORS, type ErrorCode } from "./errors.js";
import type { JsonObject } from "./types.js";
import { isObject } from "./values.js";

const ERROR_INFO = "type.googleapis.com/google.rpc.ErrorInfo";
const BAD_REQUEST = "type.googleapis.com/google.rpc.BadRequest";

export type JsonRpcId = string | number | null;

/** An ErrorInfo, and a BadRequest when the error names a field. */
export function errorDetails({ code, field, message, metadata }: A2AError): JsonObject[] {
  const details: JsonObject[] = [{ "@type": ERROR_INFO, reason: code, domain: "a2a-protocol.org", metadata }];
  if (field) details.push({ "@type": BAD_REQUEST, fieldViolations: [{ field, description: message }] });
  return details;
}

export function restErrorBody(error: A2AError, httpStatus = ERRORS[error.code].http): JsonObject {
  const { status } = ERRORS[error.code];
  return { error: { code: httpStatus, status, message: error.message, details: errorDetails(error) } };
}

export function jsonRpcErrorBody(error: A2AError, id: JsonRpcId): JsonObject {
  const code = ERRORS[error.code].rpc;
  return { jsonrpc: "2.0", id, error: { code, message: error.message, data: errorDetails(error) } };
}

/** The statuses that proxies and HTTP clients act on. JSON-RPC sends every other error with 200. */
const TRANSPORT_STATUSES = [401, 403, 413, 415, 429, 503];

export function jsonRpcHttpStatus(error: A2AError): number {
  const { http } = ERRORS[error.code];
  return TRANSPORT_STATUSES.includes(http) ? http : 200;
}

const CODES = Object.keys(ERRORS) as ErrorCode[];

/** The codes that may be inferred from a status alone. A bare 404, for example, does not mean TASK_NOT_FOUND. */
const GENERAL: ErrorCode[] = [
  "INVALID_PARAMS",
  "UNSUPPORTED_OPERATION",
  "UNAUTHENTICATED",
  "PERMISSION_DENIED",
  "NOT_FOUND",
  "METHOD_NOT_FOUND",
  "CONFLICT",
  "RATE_LIMITED",
  "REQUEST_TOO_LARGE",
  "UNSUPPORTED_MEDIA_TYPE",
  "UNAVAILABLE",
];

/** Reads a REST or JSON-RPC error body of any shape: by ErrorInfo reason, then JSON-RPC code, then status. */
export function readError(body: unknown, httpStatus?: number): A2AError {
  const error = isObject(body) && isObject(body.error) ? body.error : {};
  const details = [error.details, error.data].flat().filter(isObject);
  const info = details.find((detail) => detail["@type"] === ERROR_INFO);
  const [violation] = [details.find((detail) => detail["@type"] === BAD_REQUEST)?.fieldViolations].flat();
  const code =
    CODES.find((code) => code === info?.reason) ??
    CODES.find((code) => ERRORS[code].rpc === error.code) ??
    GENERAL.find((code) => ERRORS[code].http === httpStatus) ??
    GENERAL.find((code) => ERRORS[code].status === error.status) ??
    "INTERNAL_ERROR";
  const fallback = httpStatus ? `The server answered with HTTP ${httpStatus}` : "The server sent an error";
  const metadata = Object.entries(isObject(info?.metadata) ? info.metadata : {});
  return new A2AError(code, typeof error.message === "string" ? error.message : fallback, {
    field: isObject(violation) && typeof violation.field === "string" ? violation.field : undefined,
    metadata: Object.fromEntries(metadata.filter((entry): entry is [string, string] => typeof entry[1] === "string")),
  });
}
