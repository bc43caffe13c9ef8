/**
 * The promise of a named call, which can tell when it has lost a race.
 *
 * By the language's rules, `await` and `Promise.race` both read a promise's `constructor`, and use the promise as it is
 * if that is `Promise`. A race then calls `then`, with the same resolving functions for all of its members; `await`
 * does not. A promise that is used in any other way counts as still wanted.
 */
export class CallPromise<T> extends Promise<T> {
  /** Reads of `constructor` that were not followed by a race's `then`, and so came from an `await`. */
  #awaits = 0;
  #listeners: Listener[] = [];
  readonly #wantedAgain: () => void;

  static {
    Object.defineProperty(CallPromise.prototype, "constructor", {
      get(this: CallPromise<unknown>) {
        if (#awaits in this) this.#awaited();
        return Promise;
      },
    });
  }

  /** `wantedAgain` is called when the handler uses the promise again after it has lost a race. */
  constructor(executor: ConstructorParameters<typeof Promise<T>>[0], wantedAgain: () => void = () => {}) {
    super(executor);
    this.#wantedAgain = wantedAgain;
  }

  /** Keeps a rejection from being reported as unhandled, without counting as a use of the promise. */
  markHandled(): this {
    this.#listen(undefined, () => {});
    return this;
  }

  /** Whether anything has awaited it, or given it a callback. */
  get used(): boolean {
    return this.#awaits > 0 || this.#listeners.length > 0;
  }

  /** Whether the promise was used only by races that another member has already won. */
  get lost(): boolean {
    return this.#awaits === 0 && this.used && this.#listeners.every((one) => isDecided(one) || one.next.lost);
  }

  /** Whether it was passed to `Promise.race`, or to one of the combinators that cannot be distinguished from it. */
  get racing(): boolean {
    return this.#listeners.some(({ resolvers, next }) => resolvers.length > 0 || next.racing);
  }

  // biome-ignore lint/suspicious/noThenProperty: it is a promise
  override then<A = T, B = never>(resolved?: Reaction<T, A>, rejected?: Reaction<unknown, B>): Promise<A | B> {
    if (this.lost) this.#wantedAgain();
    // A hand-written race does not read `constructor`, and is not treated as a race: it could be confused with an await.
    const races = this.#awaits > 0 && isResolver(resolved) && isResolver(rejected);
    if (races) this.#awaits--;
    const source = races ? this.#listen(spending(resolved), spending(rejected)) : this.#listen(resolved, rejected);
    const next = new CallPromise<A | B>((resolve, reject) => source.then(resolve, reject), this.#wantedAgain);
    this.#listeners = this.#listeners.filter((listener) => !isDecided(listener));
    this.#listeners.push({ resolvers: races ? [resolved, rejected] : [], next });
    return next;
  }

  #awaited(): void {
    if (this.lost) this.#wantedAgain();
    this.#awaits++;
  }

  /** Calls the native `then`, without counting its own read of `constructor` as an await. */
  #listen<A, B>(resolved: Reaction<T, A>, rejected: Reaction<unknown, B>): Promise<A | B> {
    const awaits = this.#awaits++;
    const next = super.then(resolved, rejected);
    this.#awaits = awaits;
    return next;
  }
}

type Reaction<In, Out> = ((value: In) => Out | PromiseLike<Out>) | null | undefined;

interface Listener {
  resolvers: object[];
  next: CallPromise<unknown>;
}

/** Resolving functions that have been called. A second call of one does nothing. */
const spent = new WeakSet<object>();

const isDecided = ({ resolvers }: Listener) => resolvers.some((resolver) => spent.has(resolver));

const isResolver = <F>(reaction: F): reaction is F & object =>
  typeof reaction === "function" && reaction.name === "" && String(reaction).endsWith("{ [native code] }");

function spending<In, Out>(reaction: NonNullable<Reaction<In, Out>>): Reaction<In, Out> {
  return (value) => {
    spent.add(reaction);
    return reaction(value);
  };
}
