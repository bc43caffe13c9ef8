/** The run may not go on. It never reaches the handler, whose `await` is left unsettled. */
export class Halt extends Error {}

/** A new one each time, so that whatever awaits it can be collected. */
export const never = (): Promise<never> => new Promise(() => {});

/** A call that the handler awaits late, or not at all, must not end the process with an unhandled rejection. */
export function handled<T>(call: Promise<T>): Promise<T> {
  call.catch(() => {});
  return call;
}
