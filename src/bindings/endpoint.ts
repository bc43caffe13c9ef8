import type { Logger } from "pino";
import type { Service } from "../engine/service.js";
import type { Authenticate, Incoming, Session } from "../gate/session.js";
import type { AgentCard } from "../protocol/card.js";
import type { A2AError } from "../protocol/errors.js";
import type { RequestLimits } from "../protocol/limits.js";
import type { Operation } from "../protocol/operations.js";
import type { ProtocolVersion } from "../protocol/versions.js";
import type { MemoryBudget } from "./memory-budget.js";

/** Everything that a binding needs to serve one agent. */
export interface Endpoint {
  service: Service;
  authenticate: Authenticate;
  /** The public card. Return the same object for as long as it is unchanged. */
  card(): AgentCard;
  extensions: readonly { uri: string; required?: boolean | undefined }[];
  /** The versions that are served. 1.0 always is. */
  protocols?: readonly ProtocolVersion[];
  limits: RequestLimits;
  /** The node's memory budget, shared by all its agents. Without it, no request waits for memory. */
  memoryBudget?: MemoryBudget;
  /** The interval between keep-alive comments on an event stream. 0 turns them off. */
  heartbeatMs: number;
  log: Logger;
  /** Whether this node should be sent work, for gRPC's health service. */
  isReady?(): boolean;
  /** Verifies anything that depends on the raw body, such as a signature. Throws to reject the request. */
  verify?(session: Session, incoming: Incoming, body: Buffer | undefined): Session | Promise<Session>;
  /** Called before a large body is parsed, which can take a second. Throws if its caller has no memory left for it. */
  admitLargeBody?(session: Session): void;
  /** Called for every request that ends in an error. `session` and `operation` are set if they were known by then. */
  refused?(error: A2AError, incoming: Incoming, session: Session | undefined, operation: Operation | undefined): void;
}
