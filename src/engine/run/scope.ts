/** Tracks, across awaits, which named call, branch of a `task.race` and item of a `task.map` code is running in. */
import { AsyncLocalStorage } from "node:async_hooks";
import type { RunTrace } from "../ports.js";
import type { Branch } from "./call.js";

interface Labeled {
  readonly label: string;
}

interface Place {
  call?: Labeled;
  branch?: Branch | undefined;
  /** Goes before each name that is used inside an item of a `task.map`. */
  prefix?: string | undefined;
}

const storage = new AsyncLocalStorage<(Place & { scope: Scope }) | undefined>();
/** An enabled AsyncLocalStorage slows every promise in the process, so it is disabled whenever no run needs it. */
let users = 0;

/** The scopes of one run. */
export class Scope {
  private calls = 0;
  /** Whether the handler has entered a branch or an item. */
  private forked = false;
  /** Whether this run counts among the storage's users. */
  private counted = false;
  private active = true;

  /** The named call that the current code is inside, if any. */
  get call(): string | undefined {
    return this.place?.call?.label;
  }

  get branch(): Branch | undefined {
    return this.place?.branch;
  }

  /** The prefix of the current item of a `task.map`, if any. */
  get item(): string | undefined {
    return this.forked ? this.place?.prefix : undefined;
  }

  /** Returns a name with the prefix of the current item. An invalid name stays as it is, for its call to refuse. */
  qualify(name: string): string {
    const prefix = this.item;
    return prefix && typeof name === "string" && name !== "" ? prefix + name : name;
  }

  /** Runs the author's code for a named call. */
  async inCall<T>(call: Labeled, code: () => T | Promise<T>, trace: RunTrace | undefined): Promise<T> {
    this.calls++;
    try {
      return await this.enter({ call, prefix: this.item }, trace ? () => trace.call(call.label, code) : code);
    } finally {
      this.calls--;
      this.recount();
    }
  }

  /** A branch that has lost can make a call at any later time, so the storage stays on for the rest of the run. */
  inBranch<T>(branch: Branch, code: () => T): T {
    this.forked = true;
    return this.enter({ branch, prefix: this.item }, code);
  }

  /** As with a branch, an item's code can outlast its `task.map`. */
  inItem<T>(prefix: string, code: () => T): T {
    this.forked = true;
    return this.enter({ branch: this.branch, prefix }, code);
  }

  /** A run that is suspended or over does not keep the storage on, even with a call that never returns. */
  setActive(active: boolean): void {
    this.active = active;
    // Running anything turns the storage on again, and the branches' promises still carry their scope.
    if (active && this.forked) this.enter({}, () => {});
    else this.recount();
  }

  private get place(): Place | undefined {
    const current = storage.getStore();
    return current?.scope === this ? current : undefined;
  }

  private enter<T>({ call, branch, prefix }: Place, code: () => T): T {
    this.recount();
    return storage.run({ scope: this, call, branch, prefix }, code);
  }

  private recount(): void {
    const needed = this.active && (this.calls > 0 || this.forked);
    if (needed === this.counted) return;
    this.counted = needed;
    users += needed ? 1 : -1;
    // From Node 24, `disable` erases the store of the context that calls it, which may be a waiting branch's or item's.
    if (users === 0) storage.run(undefined, () => storage.disable());
  }
}
