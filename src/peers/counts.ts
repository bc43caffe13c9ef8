import sql from "sql-template-tag";
import type { Change } from "../store/database.js";
import { newId } from "../store/ids.js";
import type { Storage } from "../store/store.js";

/** A `violation` is a response that broke the protocol or the caller's output schema. */
export type CallResult = "success" | "failure" | "violation";
export type PeerCounts = Record<"calls" | "failures" | "violations", number>;

const PERIOD_MS = 5 * 60_000;
/** Counts cover this many periods before the current one: an hour. */
const PERIODS = 12;

const currentPeriod = () => Math.floor(Date.now() / PERIOD_MS);

export const resetCounts = (peer: string): Change => ({ query: sql`DELETE FROM peer_counts WHERE peer = ${peer}` });

/** Counts each peer's calls over the last hour. Each node writes its own rows, and a read sums them. */
export class CallCounter {
  private readonly writer = newId();
  private prunedPeriod = 0;

  constructor(private readonly storage: Storage) {}

  async read(peer: string): Promise<PeerCounts> {
    const oldest = currentPeriod() - PERIODS;
    const rows = await this.storage.database.read<PeerCounts>(
      sql`SELECT calls, failures, violations FROM peer_counts WHERE peer = ${peer} AND period >= ${oldest}`,
    );
    const total = (name: keyof PeerCounts) => rows.reduce((sum, row) => sum + row[name], 0);
    return { calls: total("calls"), failures: total("failures"), violations: total("violations") };
  }

  async add(peer: string, result: CallResult): Promise<void> {
    const period = currentPeriod();
    const add = sql`INSERT INTO peer_counts
      VALUES (${peer}, ${period}, ${this.writer}, 1, ${Number(result === "failure")}, ${Number(result === "violation")})
      ON CONFLICT (peer, period, writer) DO UPDATE SET
        calls = peer_counts.calls + excluded.calls,
        failures = peer_counts.failures + excluded.failures,
        violations = peer_counts.violations + excluded.violations`;
    const prune = period === this.prunedPeriod ? [] : [sql`DELETE FROM peer_counts WHERE period < ${period - PERIODS}`];
    this.prunedPeriod = period;
    await this.storage.commits.commit([...prune, add].map((query) => ({ query })));
  }
}
