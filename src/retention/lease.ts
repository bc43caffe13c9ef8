import sql from "sql-template-tag";
import { newId } from "../store/ids.js";
import type { Storage } from "../store/store.js";

/** A sweep's progress: the current table scan, and the last key that the scan handled. */
export interface SweepPosition {
  walk?: string;
  after: string;
}

const LEASE_MS = 60_000;

/** Lets one node at a time sweep for an agent, only to avoid duplicate work: overlapping sweeps are still correct. */
export class SweepLease {
  private readonly holder = newId();

  constructor(
    private readonly storage: Storage,
    private readonly agent: string,
  ) {}

  /** Acquires the lease if a sweep is due, and returns where to resume. `every` is the current sweep interval. */
  async acquire(every: number): Promise<SweepPosition | undefined> {
    const { agent, holder } = this;
    const { database, commits } = this.storage;
    const free = sql`sweeps.free_at + CASE sweeps.place WHEN '' THEN CAST(${every} AS BIGINT) ELSE 0 END <= ${database.now}`;
    const [row] = await database.read<{ place: string; free: number }>(
      sql`SELECT place, CASE WHEN ${free} THEN 1 ELSE 0 END AS free FROM sweeps WHERE agent = ${agent}`,
    );
    if (row && !row.free) return undefined;
    const place: SweepPosition = row?.place ? JSON.parse(row.place) : { after: "" };
    const query = sql`INSERT INTO sweeps VALUES (${agent}, ${holder}, ${database.now} + ${LEASE_MS}, ${JSON.stringify(place)})
      ON CONFLICT (agent) DO UPDATE SET holder = excluded.holder, free_at = excluded.free_at, place = excluded.place
      WHERE ${free}`;
    return (await commits.commit([{ query, required: true }])) ? undefined : place;
  }

  /** Saves progress. Returns false if another node has taken over the lease. */
  renew(place: SweepPosition): Promise<boolean> {
    return this.save(JSON.stringify(place), LEASE_MS);
  }

  /** With a position, any node may resume from there immediately. Without one, the sweep is finished. */
  async release(place?: SweepPosition): Promise<void> {
    await this.save(place ? JSON.stringify(place) : "", 0);
  }

  private async save(place: string, held: number): Promise<boolean> {
    const { database, commits } = this.storage;
    const query = sql`UPDATE sweeps SET place = ${place}, free_at = ${database.now} + ${held}
      WHERE agent = ${this.agent} AND holder = ${this.holder}`;
    return !(await commits.commit([{ query, required: true }]));
  }
}
