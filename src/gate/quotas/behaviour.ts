/** Plain counts of what a caller has done lately. */
export interface Risk {
  /** Requests and effects that were denied, in the last ten minutes. */
  denials: number;
  /** Requests for tasks that are missing or someone else's, in the last ten minutes. */
  probes: number;
  /** Requests in this minute or the one before, whichever had more. */
  requests: number;
  /** `requests` as a multiple of the caller's usual minute, which counts as at least 60. Rounded down. */
  jump: number;
}

export type Counts = Pick<Risk, "requests" | "denials" | "probes">;

export const noCounts = (): Counts => ({ requests: 0, denials: 0, probes: 0 });

const MINUTES = 10;
const QUIET_MINUTE = 60;

export class Behaviour {
  /** The minute that is under way. */
  current = noCounts();
  /** Newest first. */
  private past: Counts[] = [];
  private before = { denials: 0, probes: 0, last: 0, usual: QUIET_MINUTE };

  get risk(): Risk {
    const { current, before } = this;
    const requests = Math.max(current.requests, before.last);
    const jump = Math.floor(requests / before.usual);
    return { denials: current.denials + before.denials, probes: current.probes + before.probes, requests, jump };
  }

  /** Begins a new minute. False once there is nothing left to remember. */
  turn(): boolean {
    const past = [this.current, ...this.past].slice(0, MINUTES);
    const sum = (minutes: Counts[], name: keyof Counts) => minutes.reduce((total, minute) => total + minute[name], 0);
    const usual = Math.max(QUIET_MINUTE, sum(past.slice(1), "requests") / Math.max(1, past.length - 1));
    this.before = { denials: sum(past, "denials"), probes: sum(past, "probes"), last: this.current.requests, usual };
    this.past = past;
    this.current = noCounts();
    return sum(past, "requests") + this.before.denials + this.before.probes > 0;
  }
}
