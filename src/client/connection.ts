/** The low-level client: A2A's operations on wire JSON, with credentials, limits, validation and safe retries. */
import type { AgentCard, AgentInterface } from "../protocol/card.js";
import {
  OPERATIONS,
  type OperationName,
  type RequestOf,
  type ResponseOf,
  type StreamingOperationName,
} from "../protocol/operations.js";
import type { SendMessageRequest, StreamResponse } from "../protocol/types.js";
import type { Attempt } from "./attempt.js";
import type { StreamEvent } from "./bindings/binding.js";
import { bearer } from "./credentials/credentials.js";
import type { Signer } from "./discovery/verify.js";
import { ClientError, uncertain, withDelivery } from "./errors.js";
import { withHint } from "./hints.js";
import { CALL_TIMEOUT, type CallOptions, type ConnectOptions, resolveDeadline, TASK_TIMEOUT } from "./options.js";
import { type ExpectedResponse, validateResponse } from "./responses.js";
import { type RetryPolicy, retryRequest } from "./retry.js";
import type { AgentRoute, RouteResolver } from "./route-resolver.js";

export type ClientSettings = ConnectOptions & { maxBytes: number; maxStreamBytes: number };
type AnyRequest = Partial<SendMessageRequest> & { id?: string; taskId?: string };

export class Connection {
  readonly #resolver: RouteResolver;
  readonly #settings: ClientSettings;

  /** @internal */
  constructor(resolver: RouteResolver, settings: ClientSettings) {
    const { token, credentials = [] } = settings;
    this.#resolver = resolver;
    this.#settings = { ...settings, credentials: [token === undefined ? [] : bearer(token), credentials].flat() };
  }

  /** The agent's card, normalized. If `keys` were given, it holds only what the signature covers. */
  get card(): AgentCard {
    return this.#resolver.lastRoute.card;
  }

  /** The interface in use. */
  get interface(): AgentInterface {
    return this.#resolver.lastRoute.interface;
  }

  /** The trusted key that signed the card. Undefined without `keys`, since the card is then not verified. */
  get signer(): Signer | undefined {
    return this.#resolver.lastRoute.signer;
  }

  /** Whether the card promises that a repeated send creates no second task, and that streams can be resumed. */
  get repeatsSafely(): boolean {
    return this.#resolver.lastRoute.repeatsSafely;
  }

  /** Whether streams are opened: the card offers them, and `streaming` does not turn them off. */
  get streams(): boolean {
    return this.#settings.streaming !== false && this.card.capabilities.streaming === true;
  }

  /** Calls an operation that has a single response. */
  async call<Name extends Exclude<OperationName, StreamingOperationName>>(
    name: Name,
    request: RequestOf<Name>,
    options: CallOptions = {},
  ): Promise<ResponseOf<Name>> {
    const { attempt, policy, expected } = this.#prepare(name, request, options);
    return retryRequest(attempt, policy, async () => {
      const route = await this.#resolver.current(attempt);
      const json = await route.binding.call(OPERATIONS[name], withTenant(request, route), attempt);
      return validateResponse(name, json, expected);
    }).catch((error) => Promise.reject(withHint(error, name, this.interface)));
  }

  /** Opens one stream. It is retried until its first event, and not reconnected after that. */
  async *open<Name extends StreamingOperationName>(
    name: Name,
    request: RequestOf<Name>,
    options: CallOptions = {},
    /** @internal */ onOpen?: Attempt["onOpen"],
  ): AsyncGenerator<StreamEvent<StreamResponse>> {
    const { attempt, policy, expected } = this.#prepare(name, request, options);
    attempt.onOpen = onOpen;
    const { events, first } = await retryRequest(attempt, policy, async () => {
      const route = await this.#resolver.current(attempt);
      const events = route.binding.stream(OPERATIONS[name], withTenant(request, route), attempt);
      const first = await events.next();
      if (first.done) throw uncertain("STREAM_ENDED", "The agent ended the stream without an event");
      return { events, first };
    }).catch((error) => Promise.reject(withHint(error, name, this.interface)));
    try {
      for (let next: IteratorResult<StreamEvent> = first; !next.done; next = await events.next()) {
        const { id, response, bytes, retry } = next.value;
        yield { id, response: validateResponse(name, response, expected), bytes, retry };
      }
    } catch (error) {
      // An event was received, so the request arrived, whatever this error says about delivery.
      throw error instanceof ClientError ? withDelivery(error, { delivery: "unknown" }) : error;
    } finally {
      await events.return(undefined);
    }
  }

  /** Posts JSON to one of a Legate server's non-A2A routes, with the same credentials as a send. */
  protected async post(url: string, json: object, options: CallOptions = {}): Promise<void> {
    const { attempt, policy } = this.#prepare("SendMessage", {}, options);
    const binding = this.#resolver.bindFrame({ method: "POST", url, body: JSON.stringify(json), unwrap() {} });
    const send = () => binding.call(OPERATIONS.SendMessage, {}, attempt);
    await retryRequest(attempt, { ...policy, repeatable: () => false }, send);
  }

  /** Closes the client's connections, and aborts the calls in progress. */
  close(): Promise<void> {
    return this.#resolver.close();
  }

  #prepare(operation: OperationName, request: AnyRequest, options: CallOptions) {
    const settings = this.#settings;
    const { message, configuration } = request;
    const waits = OPERATIONS[operation].streaming || (message && !configuration?.returnImmediately);
    const attempt: Attempt = {
      operation,
      deadline: resolveDeadline(options, settings.timeout ?? (waits ? TASK_TIMEOUT : CALL_TIMEOUT)),
      signal: options.signal,
      headers: [settings.headers, options.headers],
      credentials: [options.credentials ?? settings.credentials ?? []].flat(),
      extensions: options.extensions ?? settings.extensions,
      idempotencyKey: options.idempotencyKey,
      lastEventId: options.lastEventId,
      maxBytes: settings.maxBytes,
      maxStreamBytes: options.maxStreamBytes ?? settings.maxStreamBytes,
    };
    const policy: RetryPolicy = {
      retries: options.retries ?? settings.retries ?? 3,
      // A webhook without an id would be registered twice.
      repeatable: () =>
        message ? this.repeatsSafely : operation !== "CreateTaskPushNotificationConfig" || !!request.id,
    };
    const expected: ExpectedResponse = {
      taskId: message?.taskId || request.taskId || request.id,
      accept: configuration?.acceptedOutputModes ?? options.accept ?? settings.accept,
      onSlip: settings.onSlip,
    };
    return { attempt, policy, expected };
  }
}

/** A2A 8.3.2: a request carries exactly the interface's tenant, or none if the interface has none. */
const withTenant = (request: { tenant?: string }, { interface: { tenant } }: AgentRoute) =>
  request.tenant === tenant ? request : { ...request, tenant };
