/** Counts of a caller's recent activity, which policy rules see as `risk`. */
export interface Risk {
  /** Requests and effects that were denied, in the last ten minutes. */
  denials: number;
  /** Requests for tasks that are missing or someone else's, in the last ten minutes. */
  probes: number;
  /** Requests in this minute or the one before, whichever had more. */
  requests: number;
  /** `requests` divided by the caller's average per minute (taken as at least 60), rounded down. */
  jump: number;
}

export type ActivityCounts = Pick<Risk, "requests" | "denials" | "probes">;

export const noCounts = (): ActivityCounts => ({ requests: 0, denials: 0, probes: 0 });

const MINUTES = 10;
const MIN_BASELINE = 60;
// Shared to save memory: a node tracks many callers, and most of their minutes are empty.
const EMPTY = noCounts();
const NO_HISTORY = { denials: 0, probes: 0, last: 0, usual: MIN_BASELINE };

/** Counts one caller's requests, denials and probes over a sliding window of ten minutes. */
export class RiskCounter {
  readonly current = noCounts();
  /** Newest first. */
  private readonly past: ActivityCounts[] = [];
  private pastTotals = NO_HISTORY;

  get risk(): Risk {
    const { current, pastTotals: before } = this;
    const requests = Math.max(current.requests, before.last);
    const jump = Math.floor(requests / before.usual);
    return { denials: current.denials + before.denials, probes: current.probes + before.probes, requests, jump };
  }

  /** Starts a new minute. Returns false once every minute in the window is empty. */
  rotateWindow(): boolean {
    const { current, past } = this;
    const last = current.requests;
    if (past.unshift(last + current.denials + current.probes > 0 ? { ...current } : EMPTY) > MINUTES) past.pop();
    Object.assign(current, EMPTY);
    let [requests, denials, probes] = [0, 0, 0];
    for (const minute of past) {
      requests += minute.requests;
      denials += minute.denials;
      probes += minute.probes;
    }
    const usual = Math.max(MIN_BASELINE, (requests - last) / Math.max(1, past.length - 1));
    this.pastTotals =
      last + denials + probes === 0 && usual === MIN_BASELINE ? NO_HISTORY : { denials, probes, last, usual };
    return requests + denials + probes > 0;
  }
}
