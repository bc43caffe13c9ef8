import type { A2AError, ErrorCode } from "../protocol/errors.js";

/** Failures that the client detects itself. Errors sent by an agent have the protocol's codes. */
export type LocalErrorCode =
  | "INVALID_OPTION"
  /** Plain HTTP beyond loopback, without `plaintext`. */
  | "INSECURE_URL"
  /** The card points to an origin that the caller did not name. */
  | "FOREIGN_ORIGIN"
  | "INVALID_CARD"
  /** No valid key in `keys` signed the card. */
  | "UNTRUSTED_CARD"
  /** The card offers no usable binding and version. */
  | "NO_INTERFACE"
  /** The issuer, or the caller's own function, supplied no credentials. */
  | "CREDENTIALS_FAILED"
  | "UNREACHABLE"
  | "BAD_CERTIFICATE"
  | "REDIRECTED"
  | "TIMED_OUT"
  | "ABORTED"
  /** The client was closed. */
  | "CLOSED"
  | "TOO_LARGE"
  /** A stream ended without a task. */
  | "STREAM_ENDED"
  | "INVALID_ANSWER"
  /** The task completed, but events were missed and the agent has not stored the answer. */
  | "INCOMPLETE_ANSWER"
  | "WRONG_VERSION"
  | "WRONG_TASK"
  /** An artifact's media type is outside `accept`. */
  | "UNACCEPTED_MEDIA_TYPE";

/**
 * What happened to a request, over all its attempts. `unsent`: it was never sent. `refused`: the agent rejected it.
 * `unknown`: it may have arrived, and the agent may have acted on it.
 */
export type Delivery = "unsent" | "refused" | "unknown";

/** Response headers or gRPC metadata, with lower-case names. */
export type ResponseHeaders = Record<string, string | string[] | undefined>;

type ErrorDetails = Partial<
  Pick<ClientError, "taskId" | "field" | "metadata" | "headers" | "status" | "fromAgent" | "cause">
>;

/** The only error class that the client throws. */
export class ClientError extends Error {
  override readonly name = "ClientError";
  readonly code: ErrorCode | LocalErrorCode;
  readonly delivery: Delivery;
  /** The task that was being followed, which may still be running. */
  readonly taskId: string | undefined;
  /** Whether the agent sent this error. If so, `message`, `field` and `metadata` are untrusted text from the agent. */
  readonly fromAgent: boolean;
  readonly field: string | undefined;
  readonly metadata: Record<string, string>;
  readonly headers: ResponseHeaders;
  readonly status: number | undefined;

  constructor(code: ClientError["code"], message: string, details: ErrorDetails & { delivery: Delivery }) {
    super(message, details);
    this.code = code;
    this.delivery = details.delivery;
    this.taskId = details.taskId;
    this.fromAgent = details.fromAgent ?? false;
    this.field = details.field;
    this.metadata = details.metadata ?? {};
    this.headers = details.headers ?? {};
    this.status = details.status;
  }

  /** Whether a later attempt might succeed. That does not make a send safe to repeat: see `delivery`. */
  get transient(): boolean {
    return TRANSIENT.includes(this.code) || this.status === 502 || this.status === 504;
  }
}

/** Copies an error with one call's details. The original may be shared by all calls that awaited one card or token. */
export function withDelivery(error: ClientError, known: { delivery: Delivery; taskId?: string }): ClientError {
  const copy = new ClientError(error.code, error.message, { ...error, cause: error.cause, ...known });
  copy.stack = error.stack;
  return copy;
}

const TRANSIENT: ClientError["code"][] = ["UNREACHABLE", "UNAVAILABLE", "RATE_LIMITED", "STREAM_ENDED"];
/** An agent can return these errors after it has started work. */
const INCONCLUSIVE: ErrorCode[] = ["INTERNAL_ERROR", "UNAVAILABLE", "INVALID_AGENT_RESPONSE"];
const MESSAGE_LENGTH = 2000;

export const unsent = (code: ClientError["code"], message: string, cause?: unknown) =>
  new ClientError(code, message, { delivery: "unsent", cause });

export const uncertain = (code: ClientError["code"], message: string, cause?: unknown) =>
  new ClientError(code, message, { delivery: "unknown", cause });

export function agentError(error: A2AError, response: { status?: number; headers: ResponseHeaders }): ClientError {
  const { code, field, metadata, message } = error;
  const delivery = INCONCLUSIVE.includes(code) ? "unknown" : "refused";
  const { status, headers } = response;
  const details = { delivery, field, metadata, status, headers, fromAgent: true } as const;
  return new ClientError(code, message.slice(0, MESSAGE_LENGTH), details);
}

export const tooLarge = (option: string, limit: number) =>
  uncertain("TOO_LARGE", `The agent sent more than ${limit} bytes. Raise ${option} if that is expected`);

export const errorMessage = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Truncates and escapes untrusted text for use in an error message. */
export const quote = (text: unknown) => JSON.stringify(String(text).slice(0, 100));
