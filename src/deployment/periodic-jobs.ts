import type { Logger } from "pino";

/** Runs background jobs on timers. A job never overlaps itself, and a slow or failing job does not delay the others. */
export class PeriodicJobs {
  private readonly timers: NodeJS.Timeout[] = [];
  private readonly running = new Set<Promise<void>>();
  private readonly stopping = new AbortController();
  /** Aborts when `stop` is called, so that a long job can end early. */
  readonly signal: AbortSignal = this.stopping.signal;

  constructor(private readonly log: Logger) {}

  /**
   * Runs `job` every `interval` ms, and logs `failureMessage` when it throws. The returned function requests an extra
   * run, and resolves once a run that started after the request has finished.
   */
  add(failureMessage: string, interval: number, job: () => unknown): () => Promise<void> {
    let last = Promise.resolve();
    let queued: Promise<void> | undefined;
    const attempt = async () => {
      queued = undefined;
      try {
        if (!this.signal.aborted) await job();
      } catch (err) {
        this.log.warn({ err }, failureMessage);
      }
    };
    const run = () => {
      if (queued) return queued;
      const next = last.then(attempt).then(() => void this.running.delete(next));
      this.running.add(next);
      last = queued = next;
      return next;
    };
    this.timers.push(setInterval(run, interval).unref());
    return run;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    for (const timer of this.timers) clearInterval(timer);
    await Promise.all(this.running);
  }
}
