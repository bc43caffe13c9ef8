/** Thrown to unwind the engine's own code when a run cannot continue. It never reaches the handler. */
export class Halt extends Error {}

/** A promise that never settles. It is new each time, so that whatever awaits it can be garbage collected. */
export const never = (): Promise<never> => new Promise(() => {});

/** A call that the handler awaits late, or not at all, must not end the process with an unhandled rejection. */
export function markHandled<T>(call: Promise<T>): Promise<T> {
  call.catch(() => {});
  return call;
}

/** What a call rejects with when it will never have a result: its run is over, or its branch has lost a race. */
export class CallAborted extends Error {
  override readonly name = "AbortError";
  readonly code = "ABORT_ERR";

  constructor(message: string) {
    super(message);
    markAsAbort(this);
  }
}

const aborts = new WeakSet<object>();

/**
 * A handler may have left an async function running that nothing awaits. An abort that passes up through it must not end
 * the process. This marks an error as one that Legate caused by aborting.
 */
export function markAsAbort(error: unknown): void {
  if (typeof error !== "object" || error === null) return;
  aborts.add(error);
  if (!process.listeners("unhandledRejection").includes(ignoreAborts)) process.on("unhandledRejection", ignoreAborts);
}

/** Any other rejection is treated as if this listener were not there. */
function ignoreAborts(reason: unknown): void {
  // `Promise.any` rejects with the errors of all of its members.
  const errors: (Error | undefined)[] = reason instanceof AggregateError ? [reason, ...reason.errors] : [reason];
  const aborted = errors.some((error) => aborts.has(error as object) || aborts.has(error?.cause as object));
  if (!aborted && process.listenerCount("unhandledRejection") === 1) throw reason;
}
