/** A stretch of time on the wall clock. Setting the clock back ends it, rather than making it longer. */
export interface Period {
  from: number;
  until: number;
}

export const OVER: Period = { from: 0, until: 0 };

/** The next `ms` milliseconds. */
export function periodOf(ms: number): Period {
  const from = Date.now();
  return { from, until: from + ms };
}

export function lasts({ from, until }: Period): boolean {
  const now = Date.now();
  return from <= now && now < until;
}
