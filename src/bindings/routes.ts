/** Legate's own HTTP API, served beside the A2A operations with the same credentials, limits and error shape. */
import type { Readable } from "node:stream";
import type { Incoming, Session } from "../gate/session.js";

export interface PublicRouteRequest {
  params: Record<string, string>;
  /** A name that is given more than once has a list. */
  query: Record<string, string | string[] | undefined>;
  /** The parsed JSON, or `undefined` when there is no body. */
  body: unknown;
  incoming: Incoming;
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
} & (
  | {
      public: true;
      /** Whether the path is itself a credential. If it is not, only a small body is read. */
      vouches?(params: Record<string, string>): boolean;
      handle(request: PublicRouteRequest): unknown;
    }
  | { public?: undefined; handle(request: RouteRequest): unknown }
);
