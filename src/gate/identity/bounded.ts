import pLimit from "p-limit";
import { tooManyChecks } from "./refusal.js";

/** Limits how many costly checks run at once. Rejects when the queue is full, since anyone can trigger a check. */
export function bounded({ running, waiting }: { running: number; waiting: number }) {
  const limit = pLimit(running);
  return async <T>(check: () => Promise<T>): Promise<T> => {
    if (limit.pendingCount >= waiting) throw tooManyChecks();
    return limit(check);
  };
}
