import { HighChurnMap } from "./high-churn-map.js";

/** Runs this node's work on one key, such as a conversation's id or an idempotency key, in the order of arrival. */
export class Locks {
  private readonly latest = new HighChurnMap<string, Promise<unknown>>();

  /** Runs `work` once all earlier work on any of the keys has settled. */
  async hold<T>(keys: readonly string[], work: () => Promise<T>): Promise<T> {
    const { latest } = this;
    const earlier = keys.map((key) => latest.get(key));
    const result = earlier.some(Boolean) ? Promise.allSettled(earlier).then(work) : work();
    for (const key of keys) latest.set(key, result);
    try {
      return await result;
    } finally {
      for (const key of keys) if (latest.get(key) === result) latest.delete(key);
    }
  }
}
