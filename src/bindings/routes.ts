/** Legate's own HTTP API, served beside the A2A operations with the same credentials, limits and error shape. */
import type { Readable } from "node:stream";
import type { Incoming, Session } from "../gate/session.js";
import type { A2AError } from "../protocol/errors.js";

export interface PublicRouteRequest {
  params: Record<string, string>;
  /** A name that is given more than once has a list. */
  query: Record<string, string | string[] | undefined>;
  /** The parsed JSON, or `undefined` when there is no body. */
  body: unknown;
  incoming: Incoming;
  /** Registers a function to call once the response has closed, as when the caller has left. */
  onLeave(listener: () => void): void;
}

export interface RouteRequest extends PublicRouteRequest {
  session: Session;
}

/** An answer that is not a 200 with JSON. */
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

/** `handle` gives a RouteResponse or a value to send as JSON, and throws an A2AError to refuse. */
export type Route = {
  method: "GET" | "POST" | "DELETE";
  /** Such as `/_legate/approvals/:id/approve`. */
  path: string;
  /** Throws to refuse a request before its credential or its body is looked at. */
  screen?(incoming: Incoming): void;
  /** In place of REST's. */
  errorBody?(error: A2AError): unknown;
} & (
  | {
      public: true;
      /** Whether the path is itself a credential. If it is not, only a small body is read. */
      vouches?(params: Record<string, string>): boolean;
      handle(request: PublicRouteRequest): unknown;
    }
  | { public?: undefined; handle(request: RouteRequest): unknown }
);
