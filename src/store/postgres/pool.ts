import type { PostgresConnection } from "./connection.js";

export interface PoolOptions {
  connect(): Promise<PostgresConnection>;
  size: number;
  /** Waiting work fails once the pool has completed nothing for this long. */
  stallMs: number;
}

const IDLE_MS = 60_000;

/** A connection pool. The driver's own pool cannot try several servers, or retry one without TLS. */
export class Pool {
  /** Idle connections with their close timers. The most recent is reused first, so that the others can expire. */
  private readonly idle: { client: PostgresConnection; timer: NodeJS.Timeout }[] = [];
  private readonly waiting = new Set<{ resolve(): void; reject(error: Error): void }>();
  private readonly running = new Set<Promise<unknown>>();
  private busy = 0;
  private stall: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(private readonly options: PoolOptions) {}

  /** Runs `work` on a pooled connection. If it throws, the connection is closed, since its state is unknown. */
  async use<Result>(work: (client: PostgresConnection) => Promise<Result>): Promise<Result> {
    if (this.closed) throw new Error("The store has been closed");
    const result = this.run(work);
    this.running.add(result);
    try {
      return await result;
    } finally {
      this.running.delete(result);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled(this.running);
    await Promise.all(this.idle.map(({ client }) => client).map((client) => this.retire(client)));
  }

  private async run<Result>(work: (client: PostgresConnection) => Promise<Result>): Promise<Result> {
    if (this.busy < this.options.size) this.busy++;
    else await this.waitForSlot();
    let client = this.idle.at(-1)?.client;
    try {
      if (client) this.forget(client);
      else client = await this.open();
      const result = await work(client);
      this.idle.push({ client, timer: setTimeout((idle) => this.retire(idle), IDLE_MS, client).unref() });
      this.stall?.refresh();
      return result;
    } catch (error) {
      client?.destroy();
      throw error;
    } finally {
      this.passSlot();
    }
  }

  private async open(): Promise<PostgresConnection> {
    const client = await this.options.connect();
    return client.on("error", () => {
      this.forget(client);
      client.destroy();
    });
  }

  private waitForSlot(): Promise<void> {
    this.stall ??= setTimeout(() => {
      for (const { reject } of this.waiting) reject(new Error("No connection to PostgreSQL became free in time"));
      this.waiting.clear();
      this.stall = undefined;
    }, this.options.stallMs);
    return new Promise((resolve, reject) => this.waiting.add({ resolve, reject }));
  }

  private passSlot(): void {
    const [next] = this.waiting;
    if (!next) return void this.busy--;
    this.waiting.delete(next);
    next.resolve();
    if (this.waiting.size > 0) return;
    clearTimeout(this.stall);
    this.stall = undefined;
  }

  private forget(client: PostgresConnection): void {
    const at = this.idle.findIndex((entry) => entry.client === client);
    if (at >= 0) clearTimeout(this.idle.splice(at, 1)[0]?.timer);
  }

  private retire(client: PostgresConnection): Promise<void> {
    this.forget(client);
    return client.close();
  }
}
