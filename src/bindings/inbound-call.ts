/** The steps between a request and the service that every binding shares: JSON-RPC, REST, gRPC and MCP. */
import { randomUUID, type X509Certificate } from "node:crypto";
import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { ReplyFailure } from "../engine/errors.js";
import type { CallContext } from "../engine/service.js";
import type { Incoming, Session } from "../gate/session.js";
import { A2AError, invalid } from "../protocol/errors.js";
import type { Operation } from "../protocol/operations.js";
import { readRequest } from "../protocol/read.js";
import { IMPLIED_VERSION, majorMinor, PROTOCOL_VERSION, type ProtocolVersion, VERSIONS } from "../protocol/versions.js";
import type { Endpoint } from "./endpoint.js";

const NONE: readonly string[] = [];

export interface InboundCallOptions {
  incoming: Incoming;
  /** Registers a listener for the caller's disconnect, so that the service can stop waiting. */
  onLeave(listener: () => void): void;
  /** The version that the binding reads and writes. */
  version?: ProtocolVersion;
}

/** A binding calls `authenticate`, reads the body, then calls `verify`, `negotiate` and `invoke`, in that order. */
export class InboundCall {
  readonly endpoint: Endpoint;
  readonly incoming: Incoming;
  readonly version: ProtocolVersion;
  onLeave: InboundCallOptions["onLeave"];
  /** The binding sets this as early as it can, so that the record of a refusal names the operation. */
  operation: Operation | undefined;
  /** The `A2A-Extensions` response header: the requested extensions that this agent supports. */
  activeExtensions: string | undefined;
  #session: Session | undefined;
  #extensions = NONE;

  constructor(endpoint: Endpoint, { incoming, onLeave, version = PROTOCOL_VERSION }: InboundCallOptions) {
    this.endpoint = endpoint;
    this.incoming = incoming;
    this.onLeave = onLeave;
    this.version = version;
  }

  get session(): Session {
    if (!this.#session) throw new Error("The request has not been authenticated");
    return this.#session;
  }

  get isAuthenticated(): boolean {
    return this.#session !== undefined;
  }

  /** The key for per-caller limits. Anonymous callers share one key, since anyone can become a new anonymous owner. */
  get caller(): string {
    const session = this.#session;
    return !session || session.anonymous ? "" : session.owner;
  }

  /** Like `verify`, returns a promise only if it has to wait, which keeps the usual case synchronous. */
  authenticate(): Promise<void> | undefined {
    return this.#setSession(this.endpoint.authenticate(this.incoming));
  }

  verify(body: Buffer | undefined): Promise<void> | undefined {
    return this.endpoint.verify && this.#setSession(this.endpoint.verify(this.session, this.incoming, body));
  }

  /** Checks the requested protocol version, and activates the requested extensions. */
  negotiate(): void {
    const version = requestedVersion(this.incoming);
    if (version !== this.version) throw this.#unsupportedVersion(version);
    const { extensionsHeader } = VERSIONS[this.version];
    const asked = this.#header(extensionsHeader.name);
    if (asked) this.#extensions = asked.match(/[^\s,]+/g) ?? NONE;
    for (const { uri, required } of this.endpoint.extensions) {
      if (this.#extensions.includes(uri)) {
        this.activeExtensions = this.activeExtensions ? `${this.activeExtensions}, ${uri}` : uri;
      } else if (required) {
        const message = `This agent requires the extension ${uri}. Name it in the ${extensionsHeader.display} header`;
        throw new A2AError("EXTENSION_SUPPORT_REQUIRED", message, { metadata: { extension: uri } });
      }
    }
  }

  /** Validates the request and its tenant, and calls the service. A streaming operation resolves to an EventStream. */
  invoke(operation: Operation, json: unknown): Promise<unknown> {
    const request = readRequest(operation.name, json, this.endpoint.limits);
    const call = {
      session: this.session,
      version: this.version,
      extensions: this.#extensions,
      idempotencyKey: this.#idempotencyKey(),
      onLeave: this.onLeave,
      incoming: this.incoming,
      lastEventId: operation.streaming ? this.#lastEventId() : undefined,
    };
    this.checkTenant(request.tenant);
    if ("message" in request) this.checkTenant(request.configuration?.taskPushNotificationConfig?.tenant);
    const service = this.endpoint.service as Record<
      Operation["name"],
      (request: never, call: CallContext) => Promise<unknown>
    >;
    return service[operation.name](request as never, call);
  }

  checkTenant(tenant: string | undefined): void {
    if (tenant && tenant !== this.session.caller.tenant) {
      const message = "tenant is not the credential's tenant. Leave it out, or use that tenant's credential";
      throw new A2AError("PERMISSION_DENIED", message, { field: "tenant" });
    }
  }

  /** Records a failure, and returns the error to send. An unexpected error is logged and replaced by an id. Never throws. */
  refuse(thrown: unknown): A2AError {
    const error = thrown instanceof A2AError ? thrown : this.#internalError(thrown);
    try {
      this.endpoint.refused?.(error, this.incoming, this.#session, this.operation);
    } catch (err) {
      this.endpoint.log.error({ err }, "A refusal could not be recorded");
    }
    return error;
  }

  #unsupportedVersion(version: string): A2AError {
    const { protocols = [PROTOCOL_VERSION] } = this.endpoint;
    const served = protocols.some((name) => name === version) ? "is served only over JSON-RPC" : "is not served";
    const subject =
      version === IMPLIED_VERSION ? `A request with no version is A2A ${version}, which` : "That A2A version";
    const problem = `${subject} ${served}`;
    return new A2AError("VERSION_NOT_SUPPORTED", `${problem}. Send the header A2A-Version: ${PROTOCOL_VERSION}`, {
      metadata: { supportedVersions: protocols.join() },
    });
  }

  #internalError(err: unknown): A2AError {
    const errorId = err instanceof ReplyFailure ? err.errorId : randomUUID();
    const { binding } = this.incoming;
    this.endpoint.log.error({ err, errorId, binding, operation: this.operation?.name }, "A request failed");
    return new A2AError("INTERNAL_ERROR", `Internal error. The server's log has it under the id ${errorId}`, {
      metadata: { errorId },
    });
  }

  #setSession(session: Session | Promise<Session>): Promise<void> | undefined {
    if ("then" in session) return session.then((verified) => this.#setSession(verified));
    this.#session = session;
    return undefined;
  }

  #idempotencyKey(): string | undefined {
    const key = this.#header("idempotency-key");
    const { idLength } = this.endpoint.limits;
    if (key === "" || (key && key.length > idLength)) {
      throw invalid("Idempotency-Key", `must have 1 to ${idLength} characters`);
    }
    return key;
  }

  #lastEventId(): number | undefined {
    const id = this.#header("last-event-id");
    if (!id) return undefined;
    if (!/^\d{1,15}$/.test(id)) throw invalid("Last-Event-ID", "must be the number of an event");
    return Number(id);
  }

  #header(name: string): string | undefined {
    return this.incoming.headers[name]?.toString();
  }
}

/** The version that a request asks for, as major.minor. */
export function requestedVersion({ headers, url = "" }: Pick<Incoming, "headers"> & { url?: string }): string {
  const version = headers["a2a-version"] || parseQuery(url)?.get("A2A-Version") || IMPLIED_VERSION;
  return version === PROTOCOL_VERSION ? version : majorMinor(String(version));
}

export function parseQuery(url: string): URLSearchParams | undefined {
  const start = url.indexOf("?");
  return start < 0 ? undefined : new URLSearchParams(url.slice(start));
}

/** The certificate that a TLS client presented, if it chains to the configured authority. */
export function verifiedCertificate(socket: Socket | TLSSocket): X509Certificate | undefined {
  const secure = socket as TLSSocket;
  return secure.authorized ? secure.getPeerX509Certificate() : undefined;
}
