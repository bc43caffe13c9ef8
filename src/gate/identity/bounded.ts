import pLimit from "p-limit";
import { tooManyChecks } from "./refusal.js";

/** Runs costly checks a few at a time and refuses a long queue, since anyone can ask for one. */
export function bounded({ running, waiting }: { running: number; waiting: number }) {
  const limit = pLimit(running);
  return async <T>(check: () => Promise<T>): Promise<T> => {
    if (limit.pendingCount >= waiting) throw tooManyChecks();
    return limit(check);
  };
}
