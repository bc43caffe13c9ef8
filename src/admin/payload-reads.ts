import { LRUCache } from "lru-cache";
import type { Session } from "../gate/session.js";
import type { GroupCommit } from "../store/group-commit.js";

/** An open console page polls, so repeated reads within this time get one audit record. */
const ONE_READING_MS = 5 * 60_000;

/** Returns a function that audits a read of tasks' payloads. Await it before sending the payloads. */
export function payloadReads(commits: GroupCommit): (by: Session, tasks: readonly string[]) => Promise<void> {
  const recorded = new LRUCache<string, true>({ max: 10_000, ttl: ONE_READING_MS });
  return async (by, tasks) => {
    const keyOf = (task: string) => `${by.owner} ${task}`;
    const fresh = [...new Set(tasks)].filter((task) => !recorded.has(keyOf(task)));
    if (fresh.length === 0) return;
    const records = fresh.map((task) => ({ action: "payload.read", by, task }));
    await commits.commit([], records);
    for (const task of fresh) recorded.set(keyOf(task), true);
  };
}
