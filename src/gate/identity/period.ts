/** An interval of wall-clock time. Setting the clock back before `from` ends it instead of extending it. */
export interface Period {
  from: number;
  until: number;
}

export const EXPIRED: Period = { from: 0, until: 0 };

export function periodFromNow(ms: number): Period {
  const from = Date.now();
  return { from, until: from + ms };
}

export function isCurrent({ from, until }: Period): boolean {
  const now = Date.now();
  return from <= now && now < until;
}
