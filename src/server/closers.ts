/** What has been opened, to be closed in reverse and only once. */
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

  /** Runs code that opens things. If it fails, whatever it had opened is closed. */
  static async guard<T>(open: (closers: Closers) => Promise<T>): Promise<T> {
    const closers = new Closers();
    try {
      return await open(closers);
    } catch (error) {
      await closers.close();
      throw error;
    }
  }
}
