import type { Logger } from "pino";
import { newId } from "../store/ids.js";
import type { Store } from "../store/store.js";

export interface NodeLeaseOptions {
  store: Store;
  /** Milliseconds without renewal after which other nodes may take this one's tasks. */
  duration: number;
  log: Logger;
  /** Called when this node was evicted or the store was restored. All runs under the old node id must stop. */
  onLost(): void;
}

/** A lease that expires this much later than a fresh one was granted before the store's clock was set back. */
const SET_BACK_MS = 15 * 60_000;

/** A heartbeat that is late by less than this is never logged, however short the lease. */
const MIN_LOGGED_BLOCK_MS = 1000;

/** One lease covers all tasks that this node runs, so there is a single row to renew. */
export class NodeLease {
  /** This node's id. After an eviction it rejoins under a new one. */
  node = newId();
  private joined = false;
  /** Monotonic time, counted from before the renewal was sent, so that it never outlasts the stored lease. */
  private heldUntil = 0;
  /** Monotonic time before which this node evicts no other. */
  private evictsFrom = 0;
  private lastHeartbeat = 0;
  /** The store's clock minus the monotonic clock, as last read. A change means that the store's clock jumped. */
  private offset: number | undefined;
  private renewing: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly options: NodeLeaseOptions) {
    options.store.database.health?.onRestore((_, marked) => {
      this.markLost();
      void marked.then(() => this.confirm(this.node));
    });
  }

  async start(): Promise<void> {
    await this.renew();
    const { duration, store } = this.options;
    store.database.leaseKeeper?.heartbeat(this.node, duration);
    this.lastHeartbeat = performance.now();
    this.timer = setInterval(() => this.heartbeat(), duration / 4).unref();
  }

  /** Whether the lease is certainly still valid, so that no other node can have taken the tasks leased to `node`. */
  holds(node: string): boolean {
    return node === this.node && performance.now() < this.heldUntil;
  }

  /**
   * Evicts the nodes whose lease has expired. They get a grace period to renew after the store's clock jumps, and after
   * this node's own lease lapses, since the store may have been down for every node.
   */
  async evictOthers(): Promise<void> {
    const { duration, store } = this.options;
    const evictions = await store.work.evictions(this.node, duration + SET_BACK_MS);
    const offset = (await store.work.time()) - performance.now();
    if (Math.abs(offset - (this.offset ?? offset)) > duration / 2) this.evictsFrom = performance.now() + duration / 2;
    this.offset = offset;
    const mayEvict = this.holds(this.node) && performance.now() > this.evictsFrom;
    if (mayEvict && evictions.length > 0) await store.commits.commit(evictions);
  }

  /** Like `holds`, but first renews an expired lease, retrying until the store responds. */
  async confirm(node: string): Promise<boolean> {
    while (node === this.node && this.timer && !this.holds(node)) {
      await this.renew().catch(() => new Promise((retry) => setTimeout(retry, 250)));
    }
    return this.holds(node);
  }

  /** Releases the lease, so that other nodes recover the remaining tasks without waiting for it to expire. */
  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    this.heldUntil = 0;
    const { commits, chunks, work } = this.options.store;
    await commits.commit([work.leave(this.node)]);
    await chunks.dropUnused();
  }

  private heartbeat(): void {
    const { duration, log, store } = this.options;
    const interval = duration / 4;
    const blockedMs = Math.round(performance.now() - this.lastHeartbeat - interval);
    this.lastHeartbeat = performance.now();
    if (blockedMs > Math.max(interval, MIN_LOGGED_BLOCK_MS)) {
      const seconds = (blockedMs / 1000).toFixed(1);
      const advice = "Unless the process was suspended, move long computations to a worker thread";
      log.warn({ blockedMs }, `the event loop was blocked for at least ${seconds} s, and served nothing. ${advice}`);
    }
    store.database.leaseKeeper?.heartbeat(this.node, duration);
    this.renew().catch((err) => log.warn({ err }, "could not renew this node's lease"));
  }

  private renew(): Promise<void> {
    this.renewing ??= this.extend().finally(() => {
      this.renewing = undefined;
    });
    return this.renewing;
  }

  private async extend(): Promise<void> {
    const { store, duration, log } = this.options;
    const { node } = this;
    const sent = performance.now();
    const change = this.joined ? store.work.renew(node, duration) : store.work.join(node, duration);
    const refused = await store.commits.commit([change]);
    if (node !== this.node) return this.extend();
    this.joined = !refused;
    if (this.joined) {
      if (this.timer && !this.holds(this.node)) this.evictsFrom = performance.now() + duration / 2;
      this.heldUntil = sent + duration;
      return;
    }
    log.warn({ node }, "this node's lease expired and other nodes took over its tasks");
    this.markLost();
    await this.extend();
  }

  private markLost(): void {
    this.node = newId();
    this.joined = false;
    this.heldUntil = 0;
    this.options.onLost();
  }
}
