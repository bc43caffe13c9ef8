/** The one path from a request to the service, whichever binding it came on. */
import { randomUUID, type X509Certificate } from "node:crypto";
import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import type { Call } from "../engine/service.js";
import type { Incoming, Session } from "../gate/session.js";
import { A2AError, invalid } from "../protocol/errors.js";
import type { Operation } from "../protocol/operations.js";
import { readRequest } from "../protocol/read.js";
import { majorMinor, PROTOCOL_VERSION, type ProtocolVersion, VERSIONS } from "../protocol/versions.js";
import type { Endpoint } from "./endpoint.js";

const NONE: readonly string[] = [];

/** One request's way in. A binding calls `authenticate`, reads the body, then calls the rest in the order below. */
export class Admission {
  readonly endpoint: Endpoint;
  readonly incoming: Incoming;
  /** Set by the binding as soon as it is known, so that a refusal can name it. */
  operation: Operation | undefined;
  /** The `A2A-Extensions` response header: what the caller asked for and this agent has. */
  activated: string | undefined;
  /** Set by the binding, so that the service can stop waiting for a caller who has gone. */
  onLeave: Call["onLeave"];
  #session: Session | undefined;
  #extensions = NONE;

  constructor(endpoint: Endpoint, incoming: Incoming, operation?: Operation) {
    this.endpoint = endpoint;
    this.incoming = incoming;
    this.operation = operation;
  }

  /** The version that this binding reads and writes. */
  get version(): ProtocolVersion {
    return "1.0";
  }

  get session(): Session {
    if (!this.#session) throw new Error("The request has not been authenticated");
    return this.#session;
  }

  protected get isAuthenticated(): boolean {
    return this.#session !== undefined;
  }

  /** Whose share of the node this request uses. Anyone can be a new anonymous owner, so those all count as one. */
  protected get caller(): string {
    const session = this.#session;
    return !session || session.anonymous ? "" : session.owner;
  }

  /** Gives a promise only when there is something to wait for. So does `verify`. */
  authenticate(): Promise<void> | undefined {
    return this.#adopt(this.endpoint.authenticate(this.incoming));
  }

  verify(body: Buffer | undefined): Promise<void> | undefined {
    return this.endpoint.verify && this.#adopt(this.endpoint.verify(this.session, this.incoming, body));
  }

  /** Settles the protocol version and the extensions. */
  negotiate(): void {
    const version = versionOf(this.incoming);
    if (version !== this.version) throw this.#unservedVersion(version);
    const asked = this.#header(VERSIONS[this.version].extensionsHeader.name);
    if (asked) this.#extensions = asked.match(/[^\s,]+/g) ?? NONE;
    for (const { uri, required } of this.endpoint.extensions) {
      if (this.#extensions.includes(uri)) {
        this.activated = this.activated ? `${this.activated}, ${uri}` : uri;
      } else if (required) {
        const header = VERSIONS[this.version].extensionsHeader.display;
        const message = `This agent requires the extension ${uri}. Name it in the ${header} header`;
        throw new A2AError("EXTENSION_SUPPORT_REQUIRED", message, { metadata: { extension: uri } });
      }
    }
  }

  /** Checks the request's shape and tenant, and calls the service. A streaming operation gives an EventStream. */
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
      (request: never, call: Call) => Promise<unknown>
    >;
    return service[operation.name](request as never, call);
  }

  checkTenant(tenant: string | undefined): void {
    if (tenant && tenant !== this.session.caller.tenant) {
      const message = "tenant is not the credential's tenant. Leave it out, or use that tenant's credential";
      throw new A2AError("PERMISSION_DENIED", message, { field: "tenant" });
    }
  }

  /** Reports whatever was thrown, and gives the error that the caller may see. Never throws. */
  refuse(thrown: unknown): A2AError {
    const error = thrown instanceof A2AError ? thrown : this.#conceal(thrown);
    try {
      this.endpoint.refused?.(error, this.incoming, this.#session, this.operation);
    } catch (err) {
      this.endpoint.log.error({ err }, "A refusal could not be recorded");
    }
    return error;
  }

  #unservedVersion(version: string): A2AError {
    const { protocols = [PROTOCOL_VERSION] } = this.endpoint;
    const older = protocols.includes("0.3") ? "is served only over JSON-RPC" : "is not served";
    const problem =
      version === "0.3" ? `A request with no version is A2A 0.3, which ${older}` : "That A2A version is not served";
    return new A2AError("VERSION_NOT_SUPPORTED", `${problem}. Send the header A2A-Version: ${PROTOCOL_VERSION}`, {
      metadata: { supportedVersions: protocols.join() },
    });
  }

  #conceal(err: unknown): A2AError {
    const errorId = randomUUID();
    const { binding } = this.incoming;
    this.endpoint.log.error({ err, errorId, binding, operation: this.operation?.name }, "A request failed");
    return new A2AError("INTERNAL_ERROR", `Internal error. The server's log has it under the id ${errorId}`, {
      metadata: { errorId },
    });
  }

  #adopt(session: Session | Promise<Session>): Promise<void> | undefined {
    if ("then" in session) return session.then((verified) => this.#adopt(verified));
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

/** The version that a request asks for, as major and minor. One that names none is 0.3. */
export function versionOf({ headers, url = "" }: { headers: Incoming["headers"]; url?: string | undefined }): string {
  const version = headers["a2a-version"] || queryOf(url)?.get("A2A-Version") || "0.3";
  return version === PROTOCOL_VERSION ? version : majorMinor(String(version));
}

export function queryOf(url: string): URLSearchParams | undefined {
  const start = url.indexOf("?");
  return start < 0 ? undefined : new URLSearchParams(url.slice(start));
}

/** The certificate that a TLS client presented, if it chains to the configured authority. */
export function certificateOf(socket: Socket | TLSSocket): X509Certificate | undefined {
  const secure = socket as TLSSocket;
  return secure.authorized ? secure.getPeerX509Certificate() : undefined;
}
