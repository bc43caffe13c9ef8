import { type Claim, findClaims } from "./claims.js";
import type { Database } from "./database.js";

/** A query takes no more lookups once it has this many keys. */
const MAX_KEYS = 15;

/** Looks up claims for many requests in one query. On SQLite, starting a read costs more than finding a key. */
export class ClaimReader {
  private next: { keys: string[]; found: Promise<Claim[]> } | undefined;

  constructor(private readonly database: Database) {}

  /** The query starts after this call, so it sees every earlier commit. */
  async find(keys: readonly string[]): Promise<Claim[]> {
    if (!this.next || this.next.keys.length >= MAX_KEYS) this.next = this.schedule();
    this.next.keys.push(...keys);
    return (await this.next.found).filter(({ key }) => keys.includes(key));
  }

  private schedule(): NonNullable<ClaimReader["next"]> {
    const keys: string[] = [];
    // One turn of the event loop lets every request that has already arrived join the query.
    const found = new Promise(setImmediate).then(() => {
      if (this.next?.keys === keys) this.next = undefined;
      return findClaims(this.database, keys);
    });
    return { keys, found };
  }
}
