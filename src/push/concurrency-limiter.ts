import { HighChurnMap } from "../engine/high-churn-map.js";
import type { SaturatedKeys, WebhookRow } from "./webhook-rows.js";

/** The limits on concurrent workers, in total and per owner, as multiples of the limit per origin. */
const TOTAL = 32;
const PER_OWNER = 4;

type LimitKeys = Pick<WebhookRow, "destination" | "owner">;

/** Limits a process's delivery workers, so that no slow origin, and no owner with many origins, occupies them all. */
export class ConcurrencyLimiter {
  private total = 0;
  private readonly destinations = new HighChurnMap<string, number>();
  private readonly owners = new HighChurnMap<string, number>();

  constructor(private readonly perOrigin: number) {}

  get freeSlots(): number {
    return TOTAL * this.perOrigin - this.total;
  }

  hasSlot({ destination, owner }: LimitKeys): boolean {
    return this.freeSlots > 0 && !this.isOriginFull(destination) && !this.isOwnerFull(owner);
  }

  /** Takes a slot, and returns the function that frees it. */
  acquire({ destination, owner }: LimitKeys): () => void {
    const count = (by: number) => {
      this.total += by;
      add(this.destinations, destination, by);
      add(this.owners, owner, by);
    };
    count(1);
    return () => count(-1);
  }

  saturated(): SaturatedKeys {
    return {
      destinations: this.destinations.keys().filter(this.isOriginFull),
      owners: this.owners.keys().filter(this.isOwnerFull),
    };
  }

  private readonly isOriginFull = (destination: string) => (this.destinations.get(destination) ?? 0) >= this.perOrigin;
  private readonly isOwnerFull = (owner: string) => (this.owners.get(owner) ?? 0) >= PER_OWNER * this.perOrigin;
}

function add(counts: HighChurnMap<string, number>, key: string, by: number): void {
  const count = (counts.get(key) ?? 0) + by;
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
}
