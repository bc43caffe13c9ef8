/** Tracks, across awaits, whether code is inside a named call, and in which branch of a `task.race` it runs. */
import { AsyncLocalStorage } from "node:async_hooks";
import type { RunTrace } from "../ports.js";
import type { Branch } from "./call.js";

const storage = new AsyncLocalStorage<{ scope: Scope; call?: string; branch?: Branch }>();
/** An enabled AsyncLocalStorage slows every promise in the process, so it is disabled whenever no run needs it. */
let users = 0;

/** The scopes of one run. */
export class Scope {
  private calls = 0;
  private raced = false;
  /** Whether this run counts among the storage's users. */
  private counted = false;
  private active = true;

  /** The named call that the current code is inside, if any. */
  get call(): string | undefined {
    const current = storage.getStore();
    return current?.scope === this ? current.call : undefined;
  }

  get branch(): Branch | undefined {
    const current = storage.getStore();
    return current?.scope === this ? current.branch : undefined;
  }

  /** Runs the author's code for a named call. */
  async inCall<T>(call: string, code: () => T | Promise<T>, trace: RunTrace | undefined): Promise<T> {
    this.calls++;
    try {
      return await this.enter({ call }, trace ? () => trace.call(call, code) : code);
    } finally {
      this.calls--;
      this.recount();
    }
  }

  /** A branch that has lost can make a call at any later time, so the storage stays on for the rest of the run. */
  inBranch<T>(branch: Branch, code: () => T): T {
    this.raced = true;
    return this.enter({ branch }, code);
  }

  /** A run that is suspended or over does not keep the storage on, even with a call that never returns. */
  setActive(active: boolean): void {
    this.active = active;
    // Running anything turns the storage on again, and the branches' promises still carry their scope.
    if (active && this.raced) this.enter({}, () => {});
    else this.recount();
  }

  private enter<T>(place: { call?: string; branch?: Branch }, code: () => T): T {
    this.recount();
    return storage.run({ scope: this, ...place }, code);
  }

  private recount(): void {
    const needed = this.active && (this.calls > 0 || this.raced);
    if (needed === this.counted) return;
    this.counted = needed;
    users += needed ? 1 : -1;
    if (users === 0) storage.disable();
  }
}
