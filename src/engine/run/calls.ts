import type { JournalEntry } from "../../store/journal.js";
import { type StoredValue, slots } from "../machine/slots.js";
import { encodeValue, UnstorableError } from "../values/serialize.js";
import { CALL_KINDS, Call, type CallKind, callLabel } from "./call.js";
import type { RunCore } from "./core.js";
import type { ExpectedRetries } from "./expected-retries.js";
import { noteErrorSource } from "./failure.js";
import { CallAborted, Halt, never } from "./halt.js";
import type { Journal } from "./journal.js";

const MAX_NAME = 256;
/** After this many aborted calls, further ones never settle. That stops a loop that catches every error. */
const MAX_ABORTED = 10_000;

/**
 * Work that is in flight. The task does not park while there is any.
 *
 * - `output`: the commit of an artifact. The task's end is committed after it anyway, so the end does not wait for it.
 * - `read`: a step, or a file. It is safe to repeat, so a cancel or a hand-over does not wait for it.
 * - `request`: a request to another agent. It is allowed to finish.
 * - `effect`: an attempt at an effect. It is allowed to finish, and no timer wins a race against it.
 */
export type WorkKind = "output" | "read" | "request" | "effect";

/** Tracks a handler's calls on `task`: validates their names, counts work in flight, and aborts them when the run ends. */
export class Calls {
  readonly inFlight: Record<WorkKind, number> = { output: 0, read: 0, request: 0, effect: 0 };
  /** The effects that have begun and have no result, including those that pause between two tries. */
  effectsInFlight: Set<Call> | undefined;
  /** The number of effects whose result the handler has been given. */
  effectsReturned = 0;
  /** The journal order of the latest `task.inbox` whose result the handler has been given. */
  lastInboxRead = 0;
  private names: Set<string> | undefined;
  private counts: Record<string, number> | undefined;
  /** The calls that are aborted if the run ends first. */
  private unsettled: Set<Call> | undefined;
  /** Steps that a stopping run starts only if it cannot reach a compensation without them. */
  private deferred: (() => void)[] = [];
  /** For calls without a name of their own, how many have been made with each prefix. */
  private numbers: Map<string, number> | undefined;
  private unstoredOrders = 0;
  /** Resolves when the responses that the handler has begun to read are stored. Absent if they all are. */
  responsesStored: Promise<unknown> | undefined;
  expectedRetries: ExpectedRetries | undefined;
  private closed = false;
  private aborted = 0;

  constructor(private readonly run: RunCore & { journal: Journal }) {}

  /** Whether the handler has made any call. */
  get any(): boolean {
    return this.names !== undefined || this.unsettled !== undefined;
  }

  get isIdle(): boolean {
    const { output, read, request, effect } = this.inFlight;
    return output + read + request + effect === 0;
  }

  /** Whether anything is in flight that must be allowed to finish. */
  get isWriting(): boolean {
    return this.inFlight.request + this.inFlight.effect > 0;
  }

  /** Validates a named call and counts it against the task's quota. */
  declare(kind: CallKind, name: string, budget: string | undefined = CALL_KINDS[kind].budget): void {
    const { run } = this;
    if (typeof name !== "string" || name === "" || name.length > MAX_NAME) {
      throw run.authoringError(`task.${kind} needs a name of 1 to ${MAX_NAME} characters as its first argument`);
    }
    const mistake = (advice: string) => run.authoringError(`${callLabel(kind, name)} ${advice}`);
    if (!run.task.replayable && kind !== "stream")
      throw mistake("needs a skill that can run again: add resumable: true, and put its writes in task.effect");
    this.checkOutside(() => callLabel(kind, name));
    this.names ??= new Set();
    if (this.names.has(name)) throw mistake("uses a name twice. In a loop, put the index in the name");
    this.names.add(name);
    if (budget === undefined) return;
    this.counts ??= {};
    this.counts[budget] = (this.counts[budget] ?? 0) + 1;
    const spent = run.engine.gate.overBudget(budget, this.counts[budget]);
    if (spent) throw run.authoringError(spent);
  }

  /** Names a call by its position among those with the same prefix. */
  numbered(prefix: string): { name: string; next: string } {
    this.numbers ??= new Map();
    const number = (this.numbers.get(prefix) ?? 0) + 1;
    this.numbers.set(prefix, number);
    return { name: `${prefix} ${number}`, next: `${prefix} ${number + 1}` };
  }

  /** A place in the order of results, after every entry that is stored so far and before the next one. */
  nextUnstoredOrder(): number {
    return (this.run.task.journaled ?? 0) + 1 - 1 / (++this.unstoredOrders + 1);
  }

  /** A crash would replace a response that is not stored yet, so nothing that may depend on it is stored before it. */
  delayNewWorkUntil(stored: Promise<unknown>): void {
    const all: Promise<unknown> = Promise.allSettled([this.responsesStored, stored]).then(() => {
      if (this.responsesStored === all) this.responsesStored = undefined;
    });
    this.responsesStored = all;
  }

  checkOutside(label: () => string): void {
    const outer = this.run.scope.call;
    if (outer)
      throw this.run.authoringError(
        `${label()} is inside ${outer}, which a replay skips. Move it out into the handler`,
      );
  }

  /** Starts a call, and returns the promise that the handler gets for it. */
  start<T>(kind: CallKind, name: string, body: (call: Call) => Promise<T>): Promise<T> {
    const { run } = this;
    const call = new Call(kind, name, run.scope.branch, this.lastInboxRead);
    const { wait } = CALL_KINDS[kind];
    run.noteHandlerActivity();
    this.expectedRetries?.clear(run.scope.item);
    if (!wait && (this.closed || this.isInClosedBranch(call))) {
      if (++this.aborted <= MAX_ABORTED) void run.queue.next().then(() => this.abort(call));
      return call.promise as Promise<T>;
    }
    this.unsettled ??= new Set();
    if (!wait) this.unsettled.add(call);
    if (run.hasLeft) return call.promise as Promise<T>;
    const succeed = (value: T) => {
      this.unsettled?.delete(call);
      call.resolve(value);
    };
    const fail = (error: unknown) => {
      if (error instanceof Halt) return;
      this.unsettled?.delete(call);
      noteErrorSource(error, call);
      call.reject(error);
    };
    try {
      body(call).then(succeed, fail);
    } catch (error) {
      fail(error);
    }
    return call.promise as Promise<T>;
  }

  /** Whether a call is new and in a branch that lost its race. A stored call is still replayed, so that it is reached. */
  private isInClosedBranch({ branch, kind, name }: Call): boolean {
    if (!branch?.closed || kind === "artifact") return false;
    return ![`${kind}:${name}`, slots.effect(name), slots.approval(name)].some((slot) => this.run.journal.has(slot));
  }

  /** Runs work for a call and counts it as in flight. Unless it has `begun`, it starts only while the run is `running`. */
  async perform<T>(kind: WorkKind, work: () => Promise<T>, { begun = false } = {}): Promise<T> {
    const { run } = this;
    if (run.hasLeft || !(begun || run.is("running"))) return never();
    if (run.engine.dryRun) return run.engine.dryRun.skip();
    this.inFlight[kind]++;
    try {
      if (run.task.version === 0) await run.storeTask?.().catch(never);
      return await work();
    } finally {
      this.inFlight[kind]--;
      run.schedule();
    }
  }

  /** For work inside `perform` that has to wait: counts it as another kind meanwhile, or as not in flight. */
  async recount<T>(from: WorkKind, to: WorkKind | undefined, wait: () => Promise<T>): Promise<T> {
    this.inFlight[from]--;
    if (to) this.inFlight[to]++;
    this.run.schedule();
    try {
      return await wait();
    } finally {
      if (to) this.inFlight[to]--;
      this.inFlight[from]++;
    }
  }

  /** Resolves when this entry is the next to be delivered to the handler. */
  deliver({ order }: Pick<JournalEntry, "order">): Promise<void> {
    const { run } = this;
    const replays = run.engine.testing?.replay && order > run.journal.replayedThrough;
    if (replays && this.isIdle && run.is("running")) run.handOver();
    return run.queue.at(order);
  }

  /** `deliver` for a wait. If the wait has lost a race, its result is withheld, so that code chained to it does not run. */
  async deliverIfWanted(call: Call, entry: Pick<JournalEntry, "order">): Promise<void> {
    await this.deliver(entry);
    if (!call.lostBefore(entry.order)) return;
    await call.untilWanted(entry.order);
    await this.deliverIfWanted(call, entry);
  }

  /** Resolves if a stopping run turns out to need this step. */
  whenNeeded(): Promise<void> {
    this.run.schedule();
    return new Promise((start) => this.deferred.push(start));
  }

  /** Starts the deferred steps, and returns whether there were any. */
  startDeferred(): boolean {
    return this.deferred.splice(0).map((start) => start()).length > 0;
  }

  /** Returns the stored form of a result, or a message that says why it cannot be stored. */
  toStoredValue(value: unknown, what: string): StoredValue | string {
    try {
      const stored = encodeValue(value);
      const { secrets } = this.run;
      if (!secrets.any || !secrets.foundIn(JSON.stringify(stored))) return stored;
      return `${what} holds a credential, which must not be stored. Use it inside the call and leave it out`;
    } catch (error) {
      if (!(error instanceof UnstorableError)) throw error;
      return `${what} cannot be stored: ${error.message}. Use JSON, with any Date, Map, Set, BigInt, URL or bytes in it`;
    }
  }

  /** The run is over. With `abort`, its unsettled calls reject, so that a lock or a limiter around one is released. */
  close({ abort }: { abort: boolean }): void {
    this.closed = true;
    this.run.queue.close();
    this.expectedRetries?.clearAll();
    if (abort) for (const call of this.unsettled ?? []) this.abort(call);
    this.unsettled?.clear();
  }

  private abort(call: Call): void {
    const why = this.closed ? "its task has ended or has left this run" : "its branch has lost a race";
    call.reject(new CallAborted(`${call.label} was aborted, because ${why}`));
  }
}
