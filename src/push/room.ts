import { ChurnMap } from "../engine/churn-map.js";
import type { Crowded, WebhookRow } from "./webhook-rows.js";

/** The limits on concurrent workers, in total and per owner, as multiples of the limit per origin. */
const TOTAL = 32;
const PER_OWNER = 4;

type Keys = Pick<WebhookRow, "destination" | "owner">;

/** Limits a process's delivery workers, so that no slow origin, and no owner with many origins, occupies them all. */
export class Room {
  private total = 0;
  private readonly destinations = new ChurnMap<string, number>();
  private readonly owners = new ChurnMap<string, number>();

  constructor(private readonly perOrigin: number) {}

  /** How many more workers may start in total. */
  get free(): number {
    return TOTAL * this.perOrigin - this.total;
  }

  has({ destination, owner }: Keys): boolean {
    return this.free > 0 && !this.isFull(destination) && !this.isBusy(owner);
  }

  /** Takes a slot, and returns the function that frees it. */
  take({ destination, owner }: Keys): () => void {
    const count = (by: number) => {
      this.total += by;
      add(this.destinations, destination, by);
      add(this.owners, owner, by);
    };
    count(1);
    return () => count(-1);
  }

  crowded(): Crowded {
    return {
      destinations: this.destinations.keys().filter(this.isFull),
      owners: this.owners.keys().filter(this.isBusy),
    };
  }

  private readonly isFull = (destination: string) => (this.destinations.get(destination) ?? 0) >= this.perOrigin;
  private readonly isBusy = (owner: string) => (this.owners.get(owner) ?? 0) >= PER_OWNER * this.perOrigin;
}

function add(counts: ChurnMap<string, number>, key: string, by: number): void {
  const count = (counts.get(key) ?? 0) + by;
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
}
