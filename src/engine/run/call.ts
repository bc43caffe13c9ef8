/** One of a handler's calls, and whether it has lost a race. Both kinds of race withdraw a call through `lost`. */
import { CallPromise } from "./call-promise.js";
import { never } from "./halt.js";

/**
 * The calls on `task`. `budget` is the quota that one counts against. A `wait` stays unsettled when its run is dropped,
 * and any other call is then aborted.
 */
export const CALL_KINDS = {
  step: { budget: "step", wait: false },
  stream: { budget: "step", wait: false },
  tool: { budget: "step", wait: false },
  effect: { budget: "effect", wait: false },
  delegate: { budget: "delegate", wait: false },
  artifact: { budget: undefined, wait: false },
  ask: { budget: "step", wait: true },
  sleep: { budget: "step", wait: true },
  callback: { budget: "step", wait: true },
  credential: { budget: "step", wait: true },
  race: { budget: "step", wait: true },
} as const;

export type CallKind = keyof typeof CALL_KINDS;

/** A call as its author wrote it, for messages. */
export const labelOf = (kind: CallKind, name: string): string => `task.${kind}(${JSON.stringify(name)})`;

/** The order of whatever the journal does not have yet. */
const NOW = Number.POSITIVE_INFINITY;

export class Call {
  /** What the handler holds. */
  readonly promise: CallPromise<unknown>;
  resolve!: (value: unknown) => void;
  private rejectPromise!: (error: unknown) => void;
  private wakers: (() => void)[] = [];
  private cachedLabel: string | undefined;

  constructor(
    readonly kind: CallKind,
    readonly name: string,
    /** The branch of a `task.race` in which it was made. */
    readonly branch: Branch | undefined,
  ) {
    this.promise = new CallPromise(
      (resolve, reject) => {
        this.resolve = resolve;
        this.rejectPromise = reject;
      },
      () => {
        for (const wake of this.wakers.splice(0)) wake();
      },
    );
  }

  /** The handler may await a call late or never, and that must not end the process. */
  reject(error: unknown): void {
    this.promise.markHandled();
    this.rejectPromise(error);
  }

  get label(): string {
    this.cachedLabel ??= labelOf(this.kind, this.name);
    return this.cachedLabel;
  }

  get lost(): boolean {
    return this.lostBefore(NOW);
  }

  /** Whether it is lost to a result at this place in the journal. What came before a race was decided still counts. */
  lostBefore(order: number): boolean {
    return this.promise.lost || this.branch?.lostBefore(order) === true;
  }

  get racing(): boolean {
    return this.branch !== undefined || this.promise.racing;
  }

  /** Resolves once it is not lost. A call that lost a `Promise.race` comes back if the handler uses it again. */
  async wanted(order = NOW): Promise<void> {
    const { branch } = this;
    while (this.lostBefore(order))
      await (branch?.lostBefore(order) ? branch.wanted(order) : new Promise<void>((wake) => this.wakers.push(wake)));
  }
}

/** One branch of a `task.race`. */
export class Branch {
  /** `losing` is a branch that an earlier run saw lose, until this run's winner has finished too. */
  state: "open" | "losing" | "closed";

  constructor(
    private readonly race: Call,
    /** If an earlier run saw it lose, the order of that decision in the journal. It is replayed up to there. */
    private readonly lostAt?: number,
  ) {
    this.state = lostAt === undefined ? "open" : "losing";
  }

  lostBefore(order: number): boolean {
    return this.endsBefore(order) || this.race.lostBefore(order);
  }

  /** Whether it may start nothing more. */
  get closed(): boolean {
    return this.state === "closed" || this.race.branch?.closed === true;
  }

  wanted(order: number): Promise<void> {
    return this.endsBefore(order) ? never() : this.race.wanted(order);
  }

  private endsBefore(order: number): boolean {
    return this.state === "closed" || order > (this.lostAt ?? NOW);
  }
}
