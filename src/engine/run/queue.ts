import TinyQueue from "tinyqueue";

interface Result {
  order: number;
  release(): void;
}

interface Read {
  ready: boolean;
  release(): void;
}

/**
 * Decides the order in which a handler's awaits resume, so that it is the same on every run. The run releases one item
 * at a time, and lets all promise reactions finish before the next. In order of priority:
 *
 * 1. `next`: awaits that have no journal entry, such as progress, in the order in which they were made.
 * 2. `at`: results, in the order of the journal.
 * 3. `last`: new effects, which may begin once nothing is left that could make them lose a race.
 */
export class ResultQueue {
  /** The highest journal order of the results that have been released. Later ones may be stored already. */
  delivered = 0;
  private reads: Read[] = [];
  private results: TinyQueue<Result> | undefined;
  private starts: (() => void)[] = [];
  private holds = 0;
  private closed = false;

  /** `changed` asks the run to look at the queue again. */
  constructor(private readonly changed: () => void) {}

  get isEmpty(): boolean {
    return !this.hasWork && this.reads.length === 0 && !this.results?.length;
  }

  /** Whether the engine is busy with a call, or an effect waits to begin. */
  get hasWork(): boolean {
    return this.holds > 0 || this.starts.length > 0;
  }

  /** Whether the next item is a ready read, or a result stored up to position `through`. More such items usually follow. */
  isReplaying(through: number): boolean {
    return this.reads[0]?.ready ?? (this.results?.peek()?.order ?? Number.POSITIVE_INFINITY) <= through;
  }

  /** Settles as `work` did. Until that is done, nothing else is released. */
  async next<T>(work?: Promise<T>): Promise<T> {
    if (this.closed) await new Promise(setImmediate);
    else {
      await new Promise<void>((release) => {
        const read = { ready: work === undefined, release };
        const done = () => {
          read.ready = true;
          this.changed();
        };
        this.reads.push(read);
        if (work) work.then(done, done);
        else this.changed();
      });
    }
    return work as Promise<T>;
  }

  at(order: number): Promise<void> {
    return new Promise((release) => {
      this.results ??= new TinyQueue<Result>([], (a, b) => a.order - b.order);
      const deliver = () => {
        this.delivered = Math.max(this.delivered, order);
        release();
      };
      this.results.push({ order, release: deliver });
      this.changed();
    });
  }

  last(): Promise<void> {
    return new Promise((release) => {
      this.starts.push(release);
      this.changed();
    });
  }

  /** Releases nothing while the engine does something brief, such as asking policy or reading new inputs. */
  async hold<T>(work: () => T | Promise<T>): Promise<T> {
    this.holds++;
    try {
      return await work();
    } finally {
      this.holds--;
      this.changed();
    }
  }

  get canRelease(): boolean {
    return this.holds === 0 && (this.reads[0]?.ready ?? !this.isEmpty);
  }

  release(): void {
    const next = this.reads.shift() ?? this.results?.pop();
    if (next) next.release();
    // Starting an effect resumes no handler code, so all of them can start together.
    else for (const start of this.starts.splice(0)) start();
  }

  /** The run is over. From now on, reads settle as soon as they are ready. */
  close(): void {
    this.closed = true;
    for (const { release } of this.reads.splice(0)) release();
  }
}
