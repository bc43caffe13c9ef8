import type { Logger } from "pino";

/** Background work. A chore never overlaps itself, and one that is slow or fails holds up no other. */
export class Chores {
  private readonly timers: NodeJS.Timeout[] = [];
  private readonly running = new Set<Promise<void>>();
  private stopped = false;

  constructor(private readonly log: Logger) {}

  /** Runs `work` every `interval` ms. The function that it gives asks for a run now, and resolves after one that began later. */
  add(failure: string, interval: number, work: () => unknown): () => Promise<void> {
    let last = Promise.resolve();
    let queued: Promise<void> | undefined;
    const attempt = async () => {
      queued = undefined;
      try {
        if (!this.stopped) await work();
      } catch (err) {
        this.log.warn({ err }, failure);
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
    this.stopped = true;
    for (const timer of this.timers) clearInterval(timer);
    await Promise.all(this.running);
  }
}
