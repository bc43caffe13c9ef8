/** Sends one delegation's requests to the peer's pinned address, with a token that is issued for this hop. */
import type { Client } from "../../client/client.js";
import { bearer, type Credentials } from "../../client/credentials/credentials.js";
import { ClientError } from "../../client/errors.js";
import type { Result } from "../../client/result.js";
import { type FollowOptions, type StreamPlan, TaskStream } from "../../client/task-stream.js";
import { transportError } from "../../client/transport.js";
import type { HopChain } from "../../peers/chain.js";
import type { HopToken } from "../../peers/mint.js";
import type { ConnectedPeer } from "../../peers/registry.js";
import { TokenCache } from "../../peers/token-cache.js";
import { isInterrupted, isTerminal } from "../../protocol/states.js";
import type { Message, SendMessageResponse, Task } from "../../protocol/types.js";
import type { PeerDependencies } from "../ports.js";
import type { Run } from "../run/run.js";
import { hasValidCredential, loadCallerToken } from "./caller-credential.js";
import { legateMetadata } from "./conclusions.js";

/** The caller's credential has expired or been revoked. The peer cannot be called until there is a fresh one. */
export class CredentialExpiredError extends Error {}

export interface PeerSessionOptions {
  peer: string;
  scopes: readonly string[];
  /** The chain as the peer will see it, including this hop. */
  chain: HopChain;
}

export const REQUEST_MS = 30_000;
/** How long to wait for a peer's task to end after canceling it. */
const CANCEL_WAIT_MS = 5000;
const CANCEL_REQUEST_MS = 1000;
/** A token is renewed this long before it expires. */
const RENEW_MS = 1000;

/** Makes a TaskStream send one plain request, and stop at its response or error. */
const ONE_REQUEST = { stopsAt: () => true, options: { pollEvery: 0, reconnectFor: 0 } };

const tokenCaches = new WeakMap<Run, Map<string, TokenCache<HopToken | undefined>>>();

export class PeerSession {
  private token: HopToken | undefined;
  private connected: ConnectedPeer | undefined;

  constructor(
    private readonly run: Run,
    private readonly peers: PeerDependencies,
    private readonly options: PeerSessionOptions,
  ) {}

  async connect(): Promise<ConnectedPeer> {
    this.connected = await this.peers.registry.connect(this.options.peer);
    return this.connected;
  }

  /** Forces the card to be verified before the next request, because a peer that misbehaves may have moved. */
  invalidateCard(): void {
    if (this.connected) this.connected.link.freshUntil = 0;
  }

  /** Whether the peer rejected the token because it expired in transit. */
  expiredInTransit({ code }: { code: string }): boolean {
    return code === "UNAUTHENTICATED" && this.token !== undefined && this.token.expiresAt - RENEW_MS < Date.now();
  }

  /** Throws PeerError or CredentialExpiredError. A send needs a valid caller credential, whatever the peer's auth. */
  async open(purpose: "send" | "read" | "cancel"): Promise<PeerClient> {
    const { engine, task } = this.run;
    const connected = await this.connect();
    const { mint, exchange } = connected.peer.definition.auth ?? {};
    if (exchange) this.peers.exchanging.add(this.options.peer);
    // An explicit cancel or an operator's stop was authorized separately, so it works after the credential expires.
    const canceled =
      purpose === "cancel" &&
      mint !== undefined &&
      (task.ending?.as === "canceled" || engine.gate.stopReason(task.principal, task.skill) !== undefined);
    const needsCredential = !canceled && (purpose === "send" || (mint ?? exchange) !== undefined);
    if (needsCredential && !(await hasValidCredential(engine, task))) throw new CredentialExpiredError();
    this.token = await (purpose === "cancel" ? this.issue(connected, true, canceled) : this.sharedToken(connected));
    return new PeerClient(connected, this.token, engine.trace?.headers());
  }

  /** Delegations in a run share a token where they can, because every stored value is scanned for each token. */
  private sharedToken(connected: ConnectedPeer): Promise<HopToken | undefined> {
    const { peer, scopes, chain } = this.options;
    const key = JSON.stringify([peer, scopes, chain]);
    const caches = tokenCaches.get(this.run) ?? new Map<string, TokenCache<HopToken | undefined>>();
    const cache = caches.get(key) ?? new TokenCache(RENEW_MS);
    tokenCaches.set(this.run, caches.set(key, cache));
    return cache.get(() => this.issue(connected, false, false));
  }

  private async issue(connected: ConnectedPeer, cancels: boolean, canceled: boolean): Promise<HopToken | undefined> {
    const { engine, secrets, task } = this.run;
    const { auth, effect } = connected.peer.definition;
    const authority = task.authority ?? task.principal;
    const mayCancel = cancels && effect !== "read" && (canceled || authority.caller.scopes.includes("legate.cancel"));
    const token = await this.peers.tokens.issue(connected, {
      principal: task.principal,
      scopes: mayCancel ? [...new Set([...this.options.scopes, "legate.cancel"])] : this.options.scopes,
      withheld: this.run.skill.scopes.filter((scope) => !this.options.scopes.includes(scope)),
      chain: this.options.chain,
      notAfter: canceled ? Date.now() + REQUEST_MS : authority.expiresAt,
      task: task.id,
      subject: auth?.exchange && (await loadCallerToken(engine, task)),
    });
    if (token === "expired") throw new CredentialExpiredError();
    if (token) secrets.add(token.value);
    return token;
  }
}

/** A client with one token, for the few requests of one step of a delegation. Its methods throw ClientError. */
export class PeerClient {
  readonly client: Client;
  readonly options: { credentials: Credentials | undefined; headers: Record<string, string>; timeout: number };

  constructor(
    readonly connected: ConnectedPeer,
    token: HopToken | undefined,
    headers: Record<string, string> = {},
  ) {
    this.client = connected.client;
    const credentials = token ? bearer(token.value) : connected.link.credentials;
    this.options = { credentials, headers, timeout: REQUEST_MS };
  }

  /** Sends a message or follows a task. The stream ends when the task waits, or by default after REQUEST_MS. */
  read(
    start: StreamPlan["start"],
    { options, ...plan }: Partial<Omit<StreamPlan, "options">> & { options?: FollowOptions },
  ): TaskStream {
    const { timeout, ...bounded } = { ...this.options, ...options };
    const idempotencyKey = typeof start === "string" ? undefined : start.message.messageId;
    // A token takes over 200 bytes on the wire, and the default must hold the longest answer of a fast model.
    const maxStreamBytes = 16 * this.connected.peer.definition.maxBytes;
    return new TaskStream(this.client, {
      start,
      stopsAt: isInterrupted,
      options: { ...bounded, idempotencyKey, deadline: Date.now() + timeout, maxStreamBytes },
      historyLength: 0,
      ...plan,
    });
  }

  /** Returns as soon as the peer has created a task, so that the task's id can be stored. */
  send(message: Message): Promise<SendMessageResponse> {
    return this.read({ message, configuration: { returnImmediately: true, historyLength: 0 } }, ONE_REQUEST).result();
  }

  /** Fetches the task. If `hadArtifacts`, a completed task without artifacts is an error. */
  async get(id: string, hadArtifacts?: boolean): Promise<Task> {
    return (await this.read(id, { ...ONE_REQUEST, hadArtifacts }).result()).task as Task;
  }

  /** Returns the task once it has ended or is waiting, or undefined if that takes longer than `timeout`. */
  async follow(id: string, { hadArtifacts, ...options }: FollowOptions & Pick<StreamPlan, "hadArtifacts">) {
    try {
      return await this.withEffects(await this.read(id, { hadArtifacts, options }).result());
    } catch (error) {
      if (error instanceof ClientError && (error.code === "TIMED_OUT" || error.code === "ABORTED")) return undefined;
      throw error;
    }
  }

  /** Cancels the task and returns its final state. If the peer refuses the cancel, waits for the task to end. */
  async cancel(id: string): Promise<Task> {
    const options = { ...this.options, timeout: CANCEL_WAIT_MS };
    const task = await this.client.cancel(id, options).catch((error) => {
      if (!(error instanceof ClientError && error.fromAgent) || error.transient) throw error;
    });
    return task && isTerminal(task.status.state)
      ? task
      : this.withEffects(await this.client.watch(id, options).result());
  }

  /** A Legate peer lists a canceled task's effects on the task, but not on its final event, so fetch the task. */
  private async withEffects(result: Result): Promise<Task> {
    const task = result.task as Task;
    const { outcome, effects } = legateMetadata(task);
    return outcome === "canceled" && effects === undefined ? this.get(task.id) : task;
  }

  /** Sends one cancel request, and does not wait for the task to end. */
  async requestCancel(id: string): Promise<void> {
    await this.client.cancel(id, { ...this.options, timeout: CANCEL_REQUEST_MS, retries: 0 });
  }

  /**
   * Sends a Legate peer the credential that its task is waiting for. Returns true if the peer accepted it or rejected
   * it as invalid, so that it must not be sent again. The URL comes from the pinned card, never from the task.
   */
  async supply(id: string, name: string, credential?: string): Promise<boolean> {
    const base = this.client.interface.url.replace(/\/rpc\/?$|\/$/, "");
    const url = `${base}/_legate/tasks/${segment(id)}/credentials/${segment(name)}`;
    const body = JSON.stringify({ credential });
    const outgoing = { operation: "SendMessage", method: "POST", url, headers: {}, body } as const;
    const headers = { "content-type": "application/json", ...(await this.options.credentials?.(outgoing)) };
    const request = { method: "POST", headers, body, timeout: REQUEST_MS, maxBytes: 2 ** 16 };
    try {
      const { status } = await this.connected.link.network.transport(new URL(base).origin).request(url, request);
      return status < 300 || status === 400;
    } catch (error) {
      throw transportError(error, request);
    }
  }
}

/** Encodes a URL path segment. A segment of only dots is replaced, since it would change the path. */
const segment = (text: string) => encodeURIComponent(text.toWellFormed()).replace(/^\.+$/, "_");
