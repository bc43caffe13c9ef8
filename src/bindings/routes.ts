/** Legate's own HTTP API, served beside the A2A operations with the same credentials, limits and error shape. */
import type { Readable } from "node:stream";
import type { Incoming, Session } from "../gate/session.js";
import type { A2AError } from "../protocol/errors.js";

export interface PublicRouteRequest {
  params: Record<string, string>;
  /** A repeated parameter has a list of values. */
  query: Record<string, string | string[] | undefined>;
  /** The parsed JSON, or `undefined` when there is no body. */
  body: unknown;
  incoming: Incoming;
  /** Registers a listener for when the response closes, including by a disconnect. */
  onLeave(listener: () => void): void;
}

export interface RouteRequest extends PublicRouteRequest {
  session: Session;
}

/** A route's response, when it is not a 200 with JSON. */
export class RouteResponse {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: string | Uint8Array | Readable;

  constructor({ status = 200, headers = {}, body = "" }: Partial<RouteResponse>) {
    this.status = status;
    this.headers = headers;
    this.body = body;
  }
}

/** `handle` returns a RouteResponse or a value to send as JSON, and throws an A2AError to reject the request. */
export type Route = {
  method: "GET" | "POST" | "DELETE";
  /** Such as `/_legate/approvals/:id/approve`. */
  path: string;
  /** Runs before authentication and before the body is read. Throws to reject the request. */
  precheck?(incoming: Incoming): void;
  /** Replaces the REST error body. */
  errorBody?(error: A2AError): unknown;
} & (
  | {
      public: true;
      /** Whether the path holds a valid signature. Without one, only a small body is accepted. */
      isSignedUrl?(params: Record<string, string>): boolean;
      handle(request: PublicRouteRequest): unknown;
    }
  | { public?: undefined; handle(request: RouteRequest): unknown }
);
