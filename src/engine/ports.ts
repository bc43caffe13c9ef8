/** The interfaces that the engine depends on and other folders implement: files, peers, webhooks, OAuth, tools and tracing. */
import type { EffectClass } from "../agent/effect.js";
import type { ToolErrorCode } from "../agent/tool.js";
import type { Outbound } from "../egress/index.js";
import type { Admitted } from "../gate/gate.js";
import type { Session } from "../gate/session.js";
import type { Peer } from "../peers/peer-store.js";
import type { PeerRegistry } from "../peers/registry.js";
import type { HopTokens } from "../peers/tokens.js";
import type { Part, TaskPushNotificationConfig } from "../protocol/types.js";
import type { ProtocolVersion } from "../protocol/versions.js";
import type { Approval } from "../store/approvals.js";
import type { AuditRecord } from "../store/audit-record.js";
import type { Blobs } from "../store/blobs/blobs.js";
import type { Change } from "../store/database.js";
import type { TaskRecord, TraceContext } from "../store/task-record.js";
import type { FileLinks } from "./files/links.js";
import type { WebhookOutbox } from "./ledger.js";
import type { TaskUpdate, Transition } from "./machine/update.js";

/** What the engine needs to store files, to link to them, and to fetch the URLs in a request. */
export interface FileDependencies extends FileLinks {
  blobs: Blobs;
  /** Checks each address against SSRF, since callers choose the URLs. */
  outbound: Outbound;
  limits: { maxBytes: number; fetchBytes: number; fetchTimeout: number };
  /** Starts deleting the files that no task refers to, without waiting for the periodic job. */
  sweep(): void;
}

/** What the engine needs to delegate to other agents. Absent when no skill lists a peer. */
export interface PeerDependencies {
  /** The registry's peers, and this server's other agents. The effect class of one of those depends on the `skill`. */
  registry: Pick<PeerRegistry, "connect" | "counts"> & { get(name: string, skill?: string): Promise<Peer> };
  tokens: HopTokens;
  /** The longest chain of delegations allowed. */
  maxDepth: number;
  /** The peers known to need token exchange. A task stores its caller's token only if its skill lists one of them. */
  exchanging: Set<string>;
  /** Stores the credential of the owner's latest request with the task, if its skill needs it to delegate. */
  storeCallerCredential(task: TaskRecord, session: Session): TaskUpdate | undefined;
}

export interface WebhookPort extends WebhookOutbox {
  /**
   * Validates the webhook configuration that came with a message. `work` is the new task's admission, or the task that
   * the message continues. The returned transition is committed together with the message.
   */
  register(
    session: Session,
    config: TaskPushNotificationConfig,
    work: Admitted | TaskRecord,
    version: ProtocolVersion | undefined,
  ): Promise<Transition>;
}

export type ApprovalEvent = "opened" | "approved" | "denied";

/** Returns the notifications about an event, to store in the commit that makes it happen. */
export type NotifyApprovers = (event: ApprovalEvent, task: TaskRecord, request: Approval, now: number) => Change[];

export interface SignInTokens {
  accessToken: string;
  /** Present if the provider returned both a refresh token and the access token's lifetime. */
  renewal?: TokenRenewal | undefined;
}

export interface TokenRenewal {
  provider: string;
  resource: string | undefined;
  refreshToken: string;
  issuedAt: number;
  expiresAt: number;
}

/** Returns undefined if the provider rejects the refresh token, and throws UNAVAILABLE if it cannot be reached. */
export type RefreshTokens = (renewal: TokenRenewal) => Promise<SignInTokens | undefined>;

/** What the operator's configuration declares about an MCP tool. Its server's own annotations are not trusted. */
export interface ToolPolicy {
  effect: EffectClass;
  /** Calling the tool again with the same arguments and key is safe. */
  idempotent: boolean;
  /** When the tool reports an error, it has changed nothing. */
  atomic: boolean;
}

export interface ToolFailure {
  code: ToolErrorCode;
  /** Completes the sentence "The tool NAME ...". Written by Legate, so it is safe to show. */
  problem: string;
  /** Untrusted text from the tool's server. */
  detail?: string;
}

/** `got` is how far a failed call went: nothing was sent, no response came, or the tool reported an error or a success. */
export type ToolReply =
  { parts: Part[]; failure?: undefined } | { failure: ToolFailure; got: "unsent" | "silence" | "error" | "success" };

export interface ToolContext {
  signal: AbortSignal;
  /** The idempotency key, which is the same for every attempt at one effect. */
  key?: string;
  /** W3C Trace Context, for the request's `_meta`. */
  trace?: Record<string, string> | undefined;
}

export interface McpTool extends ToolPolicy {
  /** The credential for the tool's server, to be redacted from everything that is stored. */
  secret: string | undefined;
  /** Sends the call at most once, and never rejects. */
  call(args: Record<string, unknown>, context: ToolContext): Promise<ToolReply>;
}

/** The tools that an agent's skills list, by their full names. */
export type ToolsByName = ReadonlyMap<string, McpTool>;

/** The spans of one run. Never pass it a payload: spans are exported. */
export interface RunTrace {
  /** Fields that link a log line to the run's span. */
  readonly ids: { trace_id?: string; span_id?: string };
  /** Makes the run's span the parent of every span that `code` starts. */
  within<T>(code: () => T): T;
  /** Runs a named call in its own span. `peer` names the agent that the call delegates to. */
  call<T>(name: string, code: () => T | Promise<T>, peer?: string): Promise<T>;
  /** Trace headers for an outgoing request. They refer to the current call's span, or else to the run's. */
  headers(): TraceContext;
  /** Ends the run's span, and the spans of any unsettled calls. */
  end(task: TaskRecord): void;
}

/** Starts the span of a run, in its task's trace. */
export type StartRunTrace = (task: TaskRecord) => RunTrace;

/** Called after each commit of a task, with the audit records that the commit wrote. */
export type CommitObserver = (task: TaskRecord, records: readonly AuditRecord[]) => void;
