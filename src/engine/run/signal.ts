import { setMaxListeners } from "node:events";
import { markAsAbort } from "./halt.js";

/** An AbortSignal that is made only if someone asks for it, since most handlers never do. */
export class LazySignal {
  aborted = false;
  private controller: AbortController | undefined;
  private cachedContext: { readonly signal: AbortSignal } | undefined;

  get signal(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      // Each of a task's concurrent calls may listen, so many listeners are no sign of a leak.
      setMaxListeners(0, this.controller.signal);
    }
    if (this.aborted) this.abort();
    return this.controller.signal;
  }

  /** What a step's code is given. An object with a getter of its own is slow to make, so all steps share one. */
  get context(): { readonly signal: AbortSignal } {
    this.cachedContext ??= Object.defineProperty({} as { signal: AbortSignal }, "signal", {
      get: () => this.signal,
      enumerable: true,
    });
    return this.cachedContext;
  }

  /** Whether code that was given the signal can have seen an abort. */
  get mayHaveBeenNoticed(): boolean {
    return this.aborted && this.controller !== undefined;
  }

  abort(): void {
    this.aborted = true;
    this.controller?.abort();
    markAsAbort(this.controller?.signal.reason);
  }
}
