/** A promise that knows whether anything has awaited it, or given it a callback. */
export class Watched<T> extends Promise<T> {
  heard = false;

  static override get [Symbol.species]() {
    return Promise;
  }

  /** Its rejection never ends the process. */
  static following<T>(promise: Promise<T>): Watched<T> {
    const watched = new Watched<T>((resolve) => resolve(promise));
    watched.catch(() => {});
    watched.heard = false;
    return watched;
  }

  // biome-ignore lint/suspicious/noThenProperty: it is a promise
  override then<A = T, B = never>(
    resolved?: ((value: T) => A | PromiseLike<A>) | null,
    rejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.heard = true;
    return super.then(resolved, rejected);
  }
}
