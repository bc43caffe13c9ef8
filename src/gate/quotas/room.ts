import { setImmediate } from "node:timers/promises";
import type { Storage } from "../../store/store.js";
import { countBytes, countTasks, type Holder } from "../../store/usage.js";
import type { Quota } from "./config.js";

export interface RoomOptions {
  storage: Storage;
  agent: string;
  /** Whether other nodes fill the same room. */
  shared: boolean;
}

/** The limit that has been reached. */
export type Reached = "running" | "waiting" | "storedBytes";

const NONE = Number.POSITIVE_INFINITY;
/** A node takes this fraction of shared room before it looks again, so the last few places are counted one by one. */
const SHARES = 8;
/** However hard a caller tries, counting for it takes about this fraction of the time. */
const REST = 20;

/** How much more one holder may put in the store. The store is counted only when the room last seen is used up, or old. */
export class Room {
  private tasks = 0;
  private bytes = 0;
  private staleAt = 0;
  private reached: Reached | undefined;
  private counting: Promise<Reached | undefined> | undefined;

  constructor(
    private readonly holder: Holder,
    private readonly quota: Quota,
    private readonly options: RoomOptions,
  ) {}

  /** Whether one more is known to fit. */
  fits(now: number): boolean {
    return this.tasks > 0 && this.bytes > 0 && now < this.staleAt;
  }

  take(bytes: number): void {
    this.tasks--;
    this.bytes -= bytes;
  }

  /** Looks at the store, once for all who ask meanwhile. */
  async count(): Promise<Reached | undefined> {
    if (this.reached && performance.now() < this.staleAt) return this.reached;
    this.counting ??= this.look().finally(() => {
      this.counting = undefined;
    });
    return this.counting;
  }

  private async look(): Promise<Reached | undefined> {
    const { storage, agent, shared } = this.options;
    const { running = NONE, waiting = NONE, storedBytes = NONE } = this.quota;
    if (this.staleAt > 0) {
      // Whatever has been let in joins a batch in this turn, and is stored by the time that a later write is.
      await setImmediate();
      await storage.commits.commit([]);
    }
    const started = performance.now();
    const held = await countTasks(storage.database, agent, this.holder);
    const bytes = storedBytes - (storedBytes === NONE ? 0 : await countBytes(storage.database, agent, this.holder));
    const now = performance.now();

    const left = { running: running - held.running, waiting: waiting - held.waiting, storedBytes: bytes };
    this.reached = (Object.keys(left) as Reached[]).find((name) => left[name] <= 0);
    const shares = shared ? SHARES : 1;
    // Any running task may come to wait.
    const tasks = Math.floor(Math.min(left.running, left.waiting - held.running) / shares);
    this.tasks = this.reached ? 0 : Math.max(1, tasks);
    this.bytes = bytes / shares;
    // Artifacts and other nodes use room up unseen.
    const trusted = storedBytes < NONE ? 1000 : shared ? 5000 : 30_000;
    this.staleAt = now + Math.max(this.reached ? 0 : trusted, REST * (now - started));
    return this.reached;
  }
}
