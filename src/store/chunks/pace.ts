/** The least time between two rows while several tasks are streaming. Each row costs an fsync and several pages. */
const LEAST_MS = 4;
/** The most time between two rows: this much for each task in the last one, up to a limit. */
const MOST = { msPerTask: 0.1, ms: 150 };
/** The share of its time above which the event loop counts as overloaded. */
const OVERLOADED = 0.8;

/**
 * Spaces a node's rows of chunks. Writing to a socket costs more than the chunk in it, so an overloaded node waits longer,
 * and then sends several chunks in each write.
 */
export class Pace {
  private interval = LEAST_MS;
  private nextAt = 0;
  private use = performance.eventLoopUtilization();

  /** The milliseconds until the next row may be written. */
  get delay(): number {
    return this.nextAt - performance.now();
  }

  /** Called when a row is assembled, with its number of tasks. */
  noteRow(tasks: number): void {
    const use = performance.eventLoopUtilization();
    const { utilization } = performance.eventLoopUtilization(use, this.use);
    this.use = use;
    const wanted = this.interval * (utilization > OVERLOADED ? 1.25 : 0.8);
    this.interval = Math.max(LEAST_MS, Math.min(wanted, tasks * MOST.msPerTask, MOST.ms));
    this.nextAt = tasks > 1 ? performance.now() + this.interval : 0;
  }
}
