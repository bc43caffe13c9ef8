import sql from "sql-template-tag";
import { newId } from "../store/ids.js";
import type { Storage } from "../store/store.js";

/** How far a sweep has come: the walk that it is in, and the last key of it. */
export interface Place {
  walk?: string;
  after: string;
}

/** How long a silent node keeps a sweep. */
const LEASE_MS = 60_000;

/** Lets one node at a time sweep for an agent. It only saves work: two that overlap delete nothing that one would not. */
export class SweepLease {
  private readonly holder = newId();

  constructor(
    private readonly storage: Storage,
    private readonly agent: string,
  ) {}

  /** Takes the sweep if it is due, and gives the place at which it was left. `every` may have been shortened since. */
  async take(every: number): Promise<Place | undefined> {
    const { agent, holder } = this;
    const { database, commits } = this.storage;
    const free = sql`sweeps.free_at + CASE sweeps.place WHEN '' THEN CAST(${every} AS BIGINT) ELSE 0 END <= ${database.now}`;
    const [row] = await database.read<{ place: string; free: number }>(
      sql`SELECT place, CASE WHEN ${free} THEN 1 ELSE 0 END AS free FROM sweeps WHERE agent = ${agent}`,
    );
    if (row && !row.free) return undefined;
    const place: Place = row?.place ? JSON.parse(row.place) : { after: "" };
    const query = sql`INSERT INTO sweeps VALUES (${agent}, ${holder}, ${database.now} + ${LEASE_MS}, ${JSON.stringify(place)})
      ON CONFLICT (agent) DO UPDATE SET holder = excluded.holder, free_at = excluded.free_at, place = excluded.place
      WHERE ${free}`;
    return (await commits.commit([{ query, required: true }])) ? undefined : place;
  }

  /** False if another node has taken the sweep over. */
  renew(place: Place): Promise<boolean> {
    return this.store(JSON.stringify(place), LEASE_MS);
  }

  /** With a place, any node goes on from there at once. With none, the sweep is finished. */
  async release(place?: Place): Promise<void> {
    await this.store(place ? JSON.stringify(place) : "", 0);
  }

  private async store(place: string, held: number): Promise<boolean> {
    const { database, commits } = this.storage;
    const query = sql`UPDATE sweeps SET place = ${place}, free_at = ${database.now} + ${held}
      WHERE agent = ${this.agent} AND holder = ${this.holder}`;
    return !(await commits.commit([{ query, required: true }]));
  }
}
