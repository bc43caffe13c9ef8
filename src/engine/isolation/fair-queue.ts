import type { Principal } from "../../store/audit-record.js";
import type { DuePosition } from "../../store/scheduler-store.js";
import { DutyCycle } from "./duty-cycle.js";

/** An owner who may have due tasks. The tasks themselves stay in the store. */
export class DueOwner {
  /** Set once one of the owner's tasks has been read. */
  principal: Principal | undefined;
  /** The owner's oldest tasks could not start, and no capacity has been freed since. */
  blocked = false;
  /** A task became due after the owner's tasks were last read. */
  hasNew = false;
  /** The cursor while paging past tasks that cannot start. */
  after: DuePosition | undefined;
  readonly searches = new DutyCycle(5);

  constructor(
    readonly tenant: string,
    readonly owner: string,
  ) {}
}

/** Round-robin between tenants, and between the owners within each tenant. */
export class FairQueue {
  /** The insertion order of both maps is the round-robin order. */
  private readonly tenants = new Map<string, Map<string, DueOwner>>();

  get isEmpty(): boolean {
    return this.tenants.size === 0;
  }

  add(tenant: string, owner: string): DueOwner {
    const owners = this.tenants.get(tenant) ?? new Map<string, DueOwner>();
    const entry = owners.get(owner) ?? new DueOwner(tenant, owner);
    this.tenants.set(tenant, owners.set(owner, entry));
    return entry;
  }

  remove({ tenant, owner }: DueOwner): void {
    const owners = this.tenants.get(tenant);
    owners?.delete(owner);
    if (owners?.size === 0) this.tenants.delete(tenant);
  }

  moveToBack(entry: DueOwner): void {
    const owners = this.tenants.get(entry.tenant);
    if (!owners?.delete(entry.owner)) return;
    this.tenants.delete(entry.tenant);
    this.tenants.set(entry.tenant, owners.set(entry.owner, entry));
  }

  unblockAll(): void {
    for (const owners of this.tenants.values()) for (const entry of owners.values()) entry.blocked = false;
  }

  /** Divides `slots` evenly between the next tenants, and each tenant's share between its next owners. */
  divide(slots: number, allowed: (entry: DueOwner) => number): { entry: DueOwner; limit: number }[] {
    const isReady = (entry: DueOwner) => !entry.blocked && allowed(entry) > 0;
    const tenants = first(this.tenants.values(), slots, (owners) => first(owners.values(), 1, isReady).length > 0);
    const perTenant = Math.floor(slots / tenants.length);
    return tenants.flatMap((owners) => {
      const entries = first(owners.values(), perTenant, isReady);
      const perOwner = Math.floor(perTenant / entries.length);
      return entries.map((entry) => ({ entry, limit: Math.min(perOwner, allowed(entry)) }));
    });
  }
}

function first<T>(items: Iterable<T>, count: number, wanted: (item: T) => boolean): T[] {
  const found: T[] = [];
  for (const item of items) {
    if (found.length >= count) break;
    if (wanted(item)) found.push(item);
  }
  return found;
}
