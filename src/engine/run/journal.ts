import { type JournalEntry, readJournal, type Slot } from "../../store/journal.js";
import type { TaskRecord } from "../../store/task-record.js";
import { needsCleanup } from "../machine/effects.js";
import { type EffectState, isDenied, isTimedOut, parseSlotName, slots } from "../machine/slots.js";
import { andThen, putInJournal, type Transition } from "../machine/update.js";
import { callLabel } from "./call.js";
import { type FencedRun, fencedCommit } from "./fence.js";
import { markHandled } from "./halt.js";

/** The slots that hold the results of named calls. A complete replay reads every one. */
const RESULT_SLOT = /^(step|stream|tool|fetch|sleep|ask|inbox|callback|race|artifact):/;

/**
 * A run's copy of its task's journal. It also tracks which stored effects the replayed handler has reached, since no new
 * effect may start until it has reached them all.
 */
export class Journal {
  /** The order of the last entry that was stored before the handler started. */
  replayedThrough = 0;
  private entries: Map<string, JournalEntry> | undefined;
  /** The latest version of the task whose inputs are all loaded. */
  private known: Pick<TaskRecord, "inputs" | "journaled" | "waits"> = {};
  /** By name, the effects and given approvals that the handler has yet to reach. An approval has no state. */
  private unreached: Map<string, EffectState | undefined> | undefined;
  /** After a crash, the stored results that the handler has not asked for. */
  private unread: Set<string> | undefined;
  private reached: Set<string> | undefined;
  /** New effects that wait until `unreached` is empty. */
  private held: { label: string; release(): void }[] = [];

  constructor(private readonly run: FencedRun) {}

  get<T>(slot: Slot<T>): JournalEntry<T> | undefined {
    this.unread?.delete(slot);
    return this.entries?.get(slot) as JournalEntry<T> | undefined;
  }

  has(slot: Slot): boolean {
    return this.entries?.has(slot) === true;
  }

  // Reading

  /** How many of the task's inputs are loaded. */
  get inputs(): number | undefined {
    return this.known.inputs;
  }

  async load(): Promise<void> {
    const { task } = this.run;
    this.replayedThrough = task.journaled ?? 0;
    this.merge(task, task.journaled ? await this.read() : new Map());
    for (const [slot, entry] of this.run.engine.dryRun?.assumed ?? []) {
      this.set(slot, entry);
      this.expect(slot, entry.value);
    }
    if (task.crashes) this.unread = new Set([...(this.entries?.keys() ?? [])].filter((slot) => RESULT_SLOT.test(slot)));
  }

  /** Whether the handler has replayed every result that it had stored before its last crash. */
  get replayedAll(): boolean {
    return !this.unread?.size;
  }

  /** Whether this version of the task has inputs that are not loaded yet. */
  isBehind(task: TaskRecord): boolean {
    if (task.inputs !== this.known.inputs) return true;
    this.known = task;
    return false;
  }

  /** Reads the answers, approvals, credentials and callbacks that came from outside the run. */
  async catchUp(): Promise<void> {
    for (let { task } = this.run; this.isBehind(task); task = this.run.task) {
      const { inputs = 0, waits = [] } = this.known;
      // An input usually ends a wait, so try the slots of the ended waits before reading the whole journal.
      const remaining = new Set(task.waits?.map(({ slot }) => slot));
      const ended = waits.flatMap(({ slot }) => (remaining.has(slot) ? [] : slot));
      const found = ended.length > 0 ? await this.read(ended) : new Map<string, JournalEntry>();
      const fresh = [...found].filter(([slot, entry]) => this.isNew(task, slot, entry)).length;
      this.merge(task, inputs + fresh === task.inputs ? found : await this.read());
    }
  }

  private read(only?: Slot[]): Promise<Map<string, JournalEntry>> {
    return readJournal(this.run.engine.store.database, this.run.task.id, only);
  }

  private isNew(task: TaskRecord, slot: string, { order }: JournalEntry): boolean {
    return (
      order > Math.max(this.known.journaled ?? 0, this.entries?.get(slot)?.order ?? 0) && order <= (task.journaled ?? 0)
    );
  }

  private merge(task: TaskRecord, entries: Map<string, JournalEntry>): void {
    for (const [slot, entry] of entries) {
      if (!this.isNew(task, slot, entry)) continue;
      this.set(slot, entry);
      // A relay keeps its own state, and is never replayed.
      if (!this.run.engine.agent.upstream) this.expect(slot, entry.value);
    }
    this.known = task;
  }

  // Writing

  /** Records an entry that this run has committed. */
  set<T>(slot: Slot<T>, entry: JournalEntry<T>): void {
    this.entries ??= new Map();
    this.entries.set(slot, entry);
  }

  forget(slot: Slot): void {
    this.entries?.delete(slot);
  }

  /** Stores a result, in one commit with `before`. */
  put<T>(slot: Slot<T>, value: NoInfer<T>, before?: Transition): Promise<JournalEntry<T>> {
    const entry = { order: 0, value };
    const store: Transition = (task, now) => {
      const first = before?.(task, now);
      const stored = putInJournal(first?.task ?? task, slot, value);
      entry.order = stored.task.journaled as number;
      return first ? andThen(first, stored) : stored;
    };
    return fencedCommit(this.run, store).then(
      () => {
        this.set(slot, entry);
        return entry;
      },
      (error) => Promise.reject(this.run.handleFailure(error)),
    );
  }

  /** Stores a value without waiting for the commit. That is safe because a task's commits are applied in order. */
  putInBackground<T>(slot: Slot<T>, value: NoInfer<T>, before?: Transition): void {
    this.set(slot, { order: 0, value });
    markHandled(this.put(slot, value, before));
  }

  // Reaching stored effects

  private expect(slot: string, value: unknown): void {
    const effect = parseSlotName(slot, "effect");
    const name = effect ?? (isTimedOut(value) || isDenied(value) ? undefined : parseSlotName(slot, "approval"));
    if (name === undefined || this.reached?.has(name)) return;
    const state = effect === undefined ? this.unreached?.get(name) : (value as EffectState);
    // A finished read-only delegation is like a step: skipping it does no harm.
    if (state?.harmless && state.status !== "started" && !this.unreached?.has(name)) return;
    this.unreached ??= new Map();
    this.unreached.set(name, state);
  }

  /** The handler has made this call, with the arguments that the journal has. */
  reach(name: string): void {
    this.reached ??= new Set();
    this.reached.add(name);
    if (!this.unreached?.delete(name) || this.unreached.size > 0) return;
    this.run.caughtUp();
    for (const { release } of this.held.splice(0)) release();
  }

  /** Holds a new effect until the handler has reached all stored ones, which a concurrent branch may still do. */
  whenAllReached(label: string): Promise<void> | undefined {
    if (!this.unreached?.size) return undefined;
    this.run.schedule();
    return new Promise((release) => this.held.push({ label, release }));
  }

  /** The first new effect that is held. */
  get heldEffect(): string | undefined {
    return this.held[0]?.label;
  }

  /** The first stored call that the handler has not reached. `needingCleanup`: only one that is open or to compensate. */
  firstUnreached({ needingCleanup } = { needingCleanup: false }): string | undefined {
    for (const [name, state] of this.unreached ?? []) {
      if (!needingCleanup || (state && needsCleanup(state)))
        return callLabel(state?.delegation ? "delegate" : "effect", name);
    }
    return undefined;
  }

  /** Whether an unreached effect has started and has no result yet. */
  get missesOpenEffect(): boolean {
    for (const state of this.unreached?.values() ?? [])
      if (state?.status === "started" && !state.delegation) return true;
    return false;
  }

  /** Whether an effect that happened has a compensation that has not succeeded. */
  get owesCompensation(): boolean {
    for (const name of [...(this.reached ?? []), ...(this.unreached?.keys() ?? [])]) {
      const compensation = this.get(slots.effect(name))?.value.compensation;
      if (compensation !== undefined && compensation !== "done") return true;
    }
    return false;
  }
}
