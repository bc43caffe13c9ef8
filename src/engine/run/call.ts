/** A call that a handler makes on `task`. `lost` says whether it has lost a `task.race` or a `Promise.race`. */
import { CallPromise } from "./call-promise.js";
import { never } from "./halt.js";
import { LazySignal } from "./signal.js";

/**
 * The calls on `task`. `budget` is the quota that one counts against. A `wait` stays unsettled when its run is dropped,
 * and any other call is then aborted.
 */
export const CALL_KINDS = {
  step: { budget: "step", wait: false },
  stream: { budget: "step", wait: false },
  tool: { budget: "step", wait: false },
  fetch: { budget: "step", wait: false },
  spend: { budget: undefined, wait: false },
  effect: { budget: "effect", wait: false },
  delegate: { budget: "delegate", wait: false },
  artifact: { budget: undefined, wait: false },
  inbox: { budget: "step", wait: false },
  remember: { budget: undefined, wait: false },
  ask: { budget: "step", wait: true },
  sleep: { budget: "step", wait: true },
  callback: { budget: "step", wait: true },
  credential: { budget: "step", wait: true },
  race: { budget: "step", wait: true },
  map: { budget: undefined, wait: true },
} as const;

export type CallKind = keyof typeof CALL_KINDS;

/** A call as its author wrote it, for messages. */
export const callLabel = (kind: CallKind, name: string): string => `task.${kind}(${JSON.stringify(name)})`;

/** A journal position after every stored entry. */
const NOW = Number.POSITIVE_INFINITY;

export class Call {
  /** The promise that the handler gets. */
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
    /** The journal order of the latest `task.inbox` that had returned when this call was made. */
    readonly lastInboxRead: number,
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
    this.cachedLabel ??= callLabel(this.kind, this.name);
    return this.cachedLabel;
  }

  get lost(): boolean {
    return this.lostBefore(NOW);
  }

  /** Whether the call had lost by this journal position. A result stored before its race was decided is still delivered. */
  lostBefore(order: number): boolean {
    return this.promise.lost || this.branch?.lostBefore(order) === true;
  }

  get racing(): boolean {
    return this.branch !== undefined || this.promise.racing;
  }

  /** Resolves once the call is not lost. A call that lost a `Promise.race` is revived if the handler awaits it again. */
  async untilWanted(order = NOW): Promise<void> {
    const { branch } = this;
    while (this.lostBefore(order))
      await (branch?.lostBefore(order)
        ? branch.untilWanted(order)
        : new Promise<void>((wake) => this.wakers.push(wake)));
  }
}

/** One branch of a `task.race`. */
export class Branch {
  /** A branch that lost in an earlier run is `losing` until the winner has finished in this run too. */
  state: "open" | "losing" | "closed";
  private readonly closing = new LazySignal();

  constructor(
    private readonly race: Call,
    /** If the branch lost in an earlier run, the journal position of that decision. It is replayed up to there. */
    private readonly lostAt?: number,
  ) {
    this.state = lostAt === undefined ? "open" : "losing";
  }

  lostBefore(order: number): boolean {
    return this.endsBefore(order) || this.race.lostBefore(order);
  }

  /** Whether the branch may start no more calls. */
  get closed(): boolean {
    return this.state === "closed" || this.race.branch?.closed === true;
  }

  /** One of these aborts when this branch, or one that encloses it, is closed. */
  get signals(): AbortSignal[] {
    return [this.closing.signal, ...(this.race.branch?.signals ?? [])];
  }

  close(): void {
    this.state = "closed";
    this.closing.abort();
  }

  untilWanted(order: number): Promise<void> {
    return this.endsBefore(order) ? never() : this.race.untilWanted(order);
  }

  private endsBefore(order: number): boolean {
    return this.state === "closed" || order > (this.lostAt ?? NOW);
  }
}
