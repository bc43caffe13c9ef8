const row = (rpc: number, status: GrpcStatus, http: number) => ({ rpc, status, http });

export const GRPC_STATUS = {
  INVALID_ARGUMENT: 3,
  DEADLINE_EXCEEDED: 4,
  NOT_FOUND: 5,
  ALREADY_EXISTS: 6,
  PERMISSION_DENIED: 7,
  RESOURCE_EXHAUSTED: 8,
  FAILED_PRECONDITION: 9,
  UNIMPLEMENTED: 12,
  INTERNAL: 13,
  UNAVAILABLE: 14,
  UNAUTHENTICATED: 16,
} as const;

export type GrpcStatus = keyof typeof GRPC_STATUS;

/** Every error, by its ErrorInfo reason, with its JSON-RPC code, gRPC status and HTTP status. */
export const ERRORS = {
  // A2A 1.0.1, section 5.4.
  TASK_NOT_FOUND: row(-32001, "NOT_FOUND", 404),
  TASK_NOT_CANCELABLE: row(-32002, "FAILED_PRECONDITION", 400),
  PUSH_NOTIFICATION_NOT_SUPPORTED: row(-32003, "FAILED_PRECONDITION", 400),
  UNSUPPORTED_OPERATION: row(-32004, "FAILED_PRECONDITION", 400),
  CONTENT_TYPE_NOT_SUPPORTED: row(-32005, "INVALID_ARGUMENT", 400),
  INVALID_AGENT_RESPONSE: row(-32006, "INTERNAL", 500),
  EXTENDED_AGENT_CARD_NOT_CONFIGURED: row(-32007, "FAILED_PRECONDITION", 400),
  EXTENSION_SUPPORT_REQUIRED: row(-32008, "FAILED_PRECONDITION", 400),
  VERSION_NOT_SUPPORTED: row(-32009, "FAILED_PRECONDITION", 400),
  // JSON-RPC 2.0.
  PARSE_ERROR: row(-32700, "INVALID_ARGUMENT", 400),
  INVALID_REQUEST: row(-32600, "INVALID_ARGUMENT", 400),
  METHOD_NOT_FOUND: row(-32601, "UNIMPLEMENTED", 404),
  INVALID_PARAMS: row(-32602, "INVALID_ARGUMENT", 400),
  INTERNAL_ERROR: row(-32603, "INTERNAL", 500),
  // Kinds that the specification names and leaves to the server to number.
  UNAUTHENTICATED: row(-31401, "UNAUTHENTICATED", 401),
  PERMISSION_DENIED: row(-31403, "PERMISSION_DENIED", 403),
  NOT_FOUND: row(-31404, "NOT_FOUND", 404),
  CONFLICT: row(-31409, "ALREADY_EXISTS", 409),
  REQUEST_TOO_LARGE: row(-32600, "RESOURCE_EXHAUSTED", 413),
  UNSUPPORTED_MEDIA_TYPE: row(-32005, "INVALID_ARGUMENT", 415),
  RATE_LIMITED: row(-31429, "RESOURCE_EXHAUSTED", 429),
  UNAVAILABLE: row(-32603, "UNAVAILABLE", 503),
} as const;

export type ErrorCode = keyof typeof ERRORS;

/** The base of Legate's own errors that carry a code, which programs can test instead of the message. */
export abstract class CodedError<Code extends string> extends Error {
  constructor(
    readonly code: Code,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export interface A2AErrorOptions {
  /** The request field at fault, such as `message.parts[0].raw`. */
  field?: string;
  /** Sent as the metadata of the ErrorInfo. */
  metadata?: Record<string, string>;
  /** Sent as response headers, such as `www-authenticate` and `retry-after`. */
  headers?: Record<string, string>;
  cause?: unknown;
}

/** An error whose message is meant for the caller. Any other error reaches a caller only as an error id. */
export class A2AError extends Error {
  override readonly name = "A2AError";
  readonly code: ErrorCode;
  readonly field: string | undefined;
  readonly metadata: Record<string, string>;
  readonly headers: Record<string, string>;

  constructor(code: ErrorCode, message: string, options: A2AErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.field = options.field;
    this.metadata = options.metadata ?? {};
    this.headers = options.headers ?? {};
  }
}

/** An INVALID_PARAMS error that names its field: `invalid("message.parts", "must not be empty")`. */
export function invalid(field: string, problem: string): A2AError {
  return new A2AError("INVALID_PARAMS", `${field} ${problem}`, { field });
}

export const permissionDenied = (message: string): A2AError => new A2AError("PERMISSION_DENIED", message);

/** An UNAVAILABLE error that asks the caller to try again in a second. */
export const brieflyUnavailable = (message: string): A2AError =>
  new A2AError("UNAVAILABLE", message, { headers: { "retry-after": "1" } });
