import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Signals } from "../database.js";
import type { PostgresConnection } from "./connection.js";
import type { Connector } from "./connector.js";

/** The most characters in a payload. NOTIFY allows 8000 bytes, and a character takes at most three. */
const PAYLOAD = 2600;
/** The least interval between NOTIFY transactions, since each takes a server-wide lock. */
const MIN_INTERVAL_MS = 4;
const RECONNECT_MS = 500;
/** How often the connection is pinged. Otherwise a dead idle connection would go unnoticed. */
const CHECK_MS = 10_000;

/** Implements signals with LISTEN and NOTIFY on a dedicated connection. Signals that cannot be sent are dropped. */
export class PostgresSignals implements Signals {
  private readonly topics = new EventEmitter().setMaxListeners(0);
  private readonly pending = new Set<string>();
  private client: PostgresConnection | undefined;
  private sending = false;
  private closed = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly connector: Connector,
    private readonly channel: string,
  ) {}

  publish(topic: string, key: string): void {
    if (!this.client) return;
    this.pending.add(JSON.stringify([topic, key]));
    if (!this.sending) void this.send();
  }

  subscribe(topic: string, listener: (key: string) => void): void {
    this.topics.on(topic, listener);
  }

  /** Resolves after the first attempt to connect. If that fails, retries continue in the background. */
  async listen(): Promise<void> {
    const client = await this.connector.connect({ query_timeout: 3000 }).catch(() => undefined);
    if (!client) return this.reconnect();
    client.on("error", () => this.onConnectionLost(client));
    try {
      await client.query(`LISTEN ${this.channel}`);
      client.on(
        "notification",
        ({ processId, payload }) => processId !== client.processID && this.receive(payload ?? ""),
      );
      if (this.closed) return await client.close();
      this.client = client;
      this.timer = setInterval(
        () => client.query("SELECT 1").catch(() => this.onConnectionLost(client)),
        CHECK_MS,
      ).unref();
    } catch {
      this.reconnect(client);
    }
  }

  /** Sends pending signals first, since they tell the other nodes about work that this node has handed over. */
  async close(): Promise<void> {
    this.closed = true;
    while (this.sending) await sleep(MIN_INTERVAL_MS);
    clearTimeout(this.timer);
    if (this.client) this.onConnectionLost(this.client);
  }

  private receive(payload: string): void {
    try {
      for (const [topic, key] of JSON.parse(payload)) this.topics.emit(topic, key);
    } catch {
      // Ignore malformed payloads: any database user can notify on any channel.
    }
  }

  private async send(): Promise<void> {
    this.sending = true;
    await new Promise(setImmediate);
    for (let client = this.client; client && this.pending.size > 0; client = this.client) {
      const payloads = pack(this.pending);
      this.pending.clear();
      const sent = client.query("SELECT pg_notify($1, unnest($2::text[]))", [this.channel, payloads]);
      await Promise.all([sent.catch(() => this.onConnectionLost(client)), sleep(MIN_INTERVAL_MS)]);
    }
    this.pending.clear();
    this.sending = false;
  }

  private onConnectionLost(client: PostgresConnection): void {
    if (client !== this.client) return;
    this.client = undefined;
    this.reconnect(client);
  }

  private reconnect(old?: PostgresConnection): void {
    clearTimeout(this.timer);
    void old?.close();
    if (!this.closed) this.timer = setTimeout(() => void this.listen(), RECONNECT_MS).unref();
  }
}

/** Packs JSON values into JSON arrays that each fit in one NOTIFY. */
function pack(signals: Iterable<string>): string[] {
  const payloads: string[] = [];
  let list = "";
  for (const signal of signals) {
    if (list && list.length + signal.length > PAYLOAD) {
      payloads.push(`[${list}]`);
      list = "";
    }
    list += list ? `,${signal}` : signal;
  }
  return [...payloads, `[${list}]`];
}
