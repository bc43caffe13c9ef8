/** The least time between two rows while several tasks are streaming. Each row costs an fsync and several pages. */
const ROW_MS = 4;
/** The longest that an overloaded node chooses to make a chunk wait: this much for each streaming task, up to a limit. */
const MOST = { msPerTask: 0.1, ms: 400 };
/** The most tasks in a row of an overloaded node. Each may then take in its backlog, which blocks the event loop. */
const MOST_TASKS = 150;
/** The share of its time above which the event loop counts as overloaded. */
const OVERLOADED = 0.75;
/** The wait doubles in this time while the node is overloaded, and halves while it is not. */
const DOUBLING_MS = 60;

/**
 * Decides when a node writes its next row of chunks, and for how many tasks. Writing to a socket costs more than the
 * chunk in it, so an overloaded node lets each task's chunks wait, and then sends several in one write. The tasks take
 * turns in small rows, since one row for all of them would block the event loop.
 */
export class Pace {
  /** The milliseconds in which every waiting task gets its turn. */
  private round = ROW_MS;
  private lastAt = 0;
  private nextAt = 0;
  private use = performance.eventLoopUtilization();

  /** The milliseconds until the next row may be written. */
  get delay(): number {
    return this.nextAt - performance.now();
  }

  /** Called when a row is assembled. Returns how many of the waiting tasks it takes. */
  beginRow(waiting: number): number {
    const now = performance.now();
    const use = performance.eventLoopUtilization();
    const { utilization } = performance.eventLoopUtilization(use, this.use);
    const elapsed = now - this.lastAt;
    const change = 2 ** Math.min(1, elapsed / DOUBLING_MS);
    const wanted = utilization > OVERLOADED ? this.round * change : this.round / change;
    this.round = Math.max(ROW_MS, Math.min(wanted, waiting * MOST.msPerTask, MOST.ms));
    [this.use, this.lastAt, this.nextAt] = [use, now, waiting > 1 ? now + ROW_MS : 0];
    return this.round > ROW_MS ? Math.min(Math.ceil((waiting * elapsed) / this.round), MOST_TASKS) : waiting;
  }
}
