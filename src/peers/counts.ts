import { newId } from "../store/ids.js";
import type { Storage } from "../store/store.js";
import { addCounts, type PeerCounts, periodOf, pruneCounts, readCounts } from "./rows.js";

/** A `violation` is a response that broke the protocol or the caller's output schema. */
export type CallResult = "success" | "failure" | "violation";

/** Counts each peer's calls over the last hour, across all nodes. */
export class Counts {
  private readonly writer = newId();
  private pruned = 0;

  constructor(private readonly storage: Storage) {}

  of(peer: string): Promise<PeerCounts> {
    return readCounts(this.storage.database, peer, periodOf(Date.now()));
  }

  async add(peer: string, result: CallResult): Promise<void> {
    const period = periodOf(Date.now());
    const counts = { calls: 1, failures: Number(result === "failure"), violations: Number(result === "violation") };
    const pruning = period === this.pruned ? [] : [pruneCounts(period)];
    this.pruned = period;
    await this.storage.commits.commit([...pruning, addCounts(peer, period, this.writer, counts)]);
  }
}
