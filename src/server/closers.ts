/** Collects cleanup functions, and runs them once, in reverse order. */
export class Closers {
  private readonly list: (() => Promise<void>)[] = [];
  private closing: Promise<void> | undefined;

  add(close: () => Promise<void>): void {
    this.list.push(close);
  }

  readonly close = (): Promise<void> => {
    this.closing ??= this.list.reduceRight((before, next) => before.finally(next), Promise.resolve());
    return this.closing;
  };

  /** Runs `open`. If it throws, closes whatever it had registered. */
  static async closeOnError<T>(open: (closers: Closers) => Promise<T>): Promise<T> {
    const closers = new Closers();
    try {
      return await open(closers);
    } catch (error) {
      await closers.close();
      throw error;
    }
  }
}
