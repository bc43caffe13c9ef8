/** Checks on peers while an operator is watching them. Otherwise a peer is contacted only when a task calls it. */
import { errorMessage } from "../client/errors.js";
import type { PeerRegistry } from "./registry.js";

export interface Health {
  checkedAt: string;
  /** Why the peer's card could not be read. */
  problem?: string | undefined;
}

const INTERVAL_MS = 5000;
/** An older result is from before the operator began to watch, and is not shown. */
const MAX_AGE_MS = 60_000;

export class PeerHealth {
  private readonly results = new Map<string, Health>();
  private readonly running = new Set<string>();

  constructor(private readonly registry: PeerRegistry) {}

  /** Returns the latest result at once, so that a peer that hangs delays nobody, and starts a check if one is due. */
  read(name: string): Health | undefined {
    const latest = this.results.get(name);
    const age = latest ? Date.now() - Date.parse(latest.checkedAt) : Number.POSITIVE_INFINITY;
    if (age >= INTERVAL_MS && !this.running.has(name)) void this.check(name);
    return age < MAX_AGE_MS ? latest : undefined;
  }

  private async check(name: string): Promise<void> {
    this.running.add(name);
    const problem = await this.registry.probe(name).then(() => undefined, errorMessage);
    this.results.set(name, { checkedAt: new Date().toISOString(), problem });
    this.running.delete(name);
  }
}
