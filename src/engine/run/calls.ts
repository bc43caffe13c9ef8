import TinyQueue from "tinyqueue";
import type { JournalEntry } from "../../store/journal.js";
import { type EffectState, needsAttention } from "../machine/effects.js";
import { journaled, type Transition } from "../machine/step.js";
import { Halt, never } from "./halt.js";
import { currentCall } from "./nesting.js";
import type { Run } from "./run.js";
import { unstorable } from "./storable.js";
import { Waits } from "./waits.js";

const NO_ENTRIES: ReadonlyMap<string, JournalEntry> = new Map();
const MAX_NAME = 256;
/** The place of results that this run stored itself: after all that it found in the journal. */
const FRESH = 2 ** 40;
/** How many stored results are handed back in one turn of the event loop, which on a busy server is long. */
const REPLAY_BURST = 32;

type Turn = { order: number; resume(): void };

/** A run's named calls: their names, their stored results, and which of them are in flight. */
export class Calls {
  journal = NO_ENTRIES;
  readonly waits: Waits;
  /** Of effects that happened, each with the place of its result in the journal. */
  readonly compensations: { order: number; run(): Promise<void> }[] = [];
  active = 0;
  activeEffects = 0;
  /** Effects in the journal that are open or compensable, and that the handler has not come to yet. */
  unreached = 0;
  /** Whether an effect's outcome could not be found out. */
  unknown = false;
  /** Whether the run is about to take stock. */
  checking = false;
  private names: Set<string> | undefined;
  private counts: Record<string, number> | undefined;
  private turns: TinyQueue<Turn> | undefined;
  private fresh = 0;
  /** The checks that are scheduled. */
  private booked = 0;
  private held = 0;
  private recalls: Set<() => void> | undefined;

  constructor(private readonly run: Run) {
    this.waits = new Waits(run);
  }

  /** Whether the handler is about to be given something: a stored result, or a decision of the engine's. */
  get pending(): boolean {
    return Boolean(this.turns?.length) || this.held > 0;
  }

  load(journal: ReadonlyMap<string, JournalEntry>): void {
    this.journal = journal;
    for (const [slot, { value }] of journal) {
      if (slot.startsWith("effect:") && needsAttention(value as EffectState)) this.unreached++;
    }
  }

  /** Checks a call for the mistakes that replay would hide, and gives its slot in the journal. */
  declare(kind: string, name: string, budget = kind): string {
    const { run } = this;
    const call = `task.${kind}(${JSON.stringify(name)})`;
    if (typeof name !== "string" || name === "" || name.length > MAX_NAME) {
      throw run.mistake(`task.${kind} needs a name of 1 to ${MAX_NAME} characters as its first argument`);
    }
    if (!run.task.replayable && kind !== "stream") {
      throw run.mistake(
        `${call} needs a skill that can run again: add resumable: true, and put its writes in task.effect`,
      );
    }
    this.checkOutside(call);
    this.names ??= new Set();
    if (this.names.has(name)) throw run.mistake(`${call} uses a name twice. In a loop, put the index in the name`);
    this.names.add(name);
    this.counts ??= {};
    this.counts[budget] = (this.counts[budget] ?? 0) + 1;
    const spent = run.engine.gate.overBudget(budget, this.counts[budget]);
    if (spent) throw run.mistake(spent);
    return `${kind}:${name}`;
  }

  checkOutside(call: string): void {
    const outer = currentCall(this.run);
    if (outer) throw this.run.mistake(`${call} is inside ${outer}, which a replay skips. Move it out into the handler`);
  }

  /** What to change before this value can be stored, if anything. */
  adviceOn(value: unknown, what: string): string | undefined {
    const problem = unstorable(value, "it");
    if (problem) return `${what} must be plain JSON, but ${problem}. Convert it, as with toISOString() or base64`;
    if (this.run.secrets.any && this.run.secrets.foundIn(JSON.stringify(value) ?? "")) {
      return `${what} holds a credential, which must not be stored. Use it inside the call and leave it out`;
    }
    return undefined;
  }

  store(slot: string, value: unknown): Promise<void> {
    return this.commit((task) => journaled(task, slot, value));
  }

  /** Commits for a call in flight. Beside other calls it goes on in its turn, so that a replay has the same order. */
  async commit(transition: Transition): Promise<void> {
    await this.run.commit(transition);
    if (this.active > 1 || this.pending) await this.turn(FRESH + this.fresh++);
  }

  /** Gives a stored value in its turn. They are handed back one at a time, earliest first. */
  async replay<T>({ order, value }: JournalEntry): Promise<T> {
    await this.turn(order);
    return value as T;
  }

  /** For work that has not begun. The stored results come first: they may show that it lost a race in an earlier run. */
  async mayBegin(name: string): Promise<void> {
    if (this.journal.size > 0 && this.pending) await this.turn(FRESH + this.fresh++);
    await this.waits.wanted(name);
  }

  /** Holds back results, parking and ending while the engine does something brief on a call's behalf. */
  async holding<T>(work: () => T | Promise<T>): Promise<T> {
    this.held++;
    try {
      return await work();
    } catch (error) {
      this.run.fault(error);
      return never();
    } finally {
      this.held--;
      this.changed();
    }
  }

  /** Does work that has no stored result. The task neither parks nor ends while it is in flight. */
  async perform<T>(work: () => Promise<T>, { effect = false, begun = false } = {}): Promise<T> {
    const { run } = this;
    if (run.over || !(run.open || begun)) return never();
    const before = run.task.journaled;
    this.active++;
    if (effect) this.activeEffects++;
    let halted = false;
    try {
      return await work();
    } catch (error) {
      halted = error instanceof Halt;
      throw error;
    } finally {
      this.active--;
      if (effect) this.activeEffects--;
      if (run.engine.replayEagerly && this.active === 0 && run.open && run.task.journaled !== before) run.handOver();
      this.waits.passed();
      this.changed();
      // Code inside another call is let go on, so that the call can finish.
      if (halted || (run.yielding && !currentCall(run))) await never();
    }
  }

  /**
   * For a call whose work goes on elsewhere. If the task is to end while it waits, `recall` is called and the end is put
   * off for whatever that starts to `perform`. Gives the function that takes the request back.
   */
  onEnding(recall: () => void): () => void {
    this.recalls ??= new Set();
    this.recalls.add(recall);
    return () => this.recalls?.delete(recall);
  }

  /** Whether any call has work elsewhere that it would take back. */
  get outstanding(): boolean {
    return Boolean(this.recalls?.size);
  }

  /** Says whether there was anything to take back. */
  recall(): boolean {
    const { recalls } = this;
    if (!recalls?.size) return false;
    this.recalls = undefined;
    for (const recall of recalls) recall();
    this.changed();
    return true;
  }

  /** Undoes the effects that have a compensation, newest first. After an unknown outcome, nothing is touched. */
  async compensate(): Promise<void> {
    if (this.unknown) return;
    // Counted as in flight, so that its signal aborts if it is cut off.
    this.active++;
    for (const compensation of this.compensations.toSorted((a, b) => b.order - a.order)) await compensation.run();
    this.active--;
  }

  /** Takes stock if a timer is due, and gives the time of the next that is not. */
  tick(now: number): number {
    if (this.waits.any) this.changed();
    return this.waits.nextAfter(now);
  }

  /** Something began, ended or started to wait. Once the handler has had its say, the run takes stock. */
  changed(): void {
    this.checking = true;
    if (this.booked > 0) return;
    // Node runs all promise reactions between two immediates, so the handler has its say within a burst too.
    const burst = (this.turns?.peek()?.order ?? FRESH) < FRESH ? REPLAY_BURST : 1;
    for (; this.booked < burst; this.booked++) setImmediate(() => this.takeStock());
  }

  private takeStock(): void {
    this.booked--;
    if (!this.checking) return;
    this.checking = false;
    if (this.held > 0) return;
    if (this.turns?.length || this.waits.fire()) this.moveOn();
    else this.run.settle();
  }

  private moveOn(): void {
    // Before the turn is taken, so that one from the journal books a burst.
    this.changed();
    const turn = this.turns?.pop();
    if (!this.run.over) turn?.resume();
    this.waits.passed();
  }

  private turn(order: number): Promise<void> {
    return new Promise((resume) => {
      this.turns ??= new TinyQueue<Turn>([], (a, b) => a.order - b.order);
      this.turns.push({ order, resume });
      this.changed();
    });
  }
}
