import { LRUCache } from "lru-cache";
import type { Session } from "../gate/session.js";
import type { GroupCommit } from "../store/group-commit.js";

/** An open console page polls, so repeated reads within this time get one audit record. */
const DEDUPLICATION_MS = 5 * 60_000;

/** Returns a function that audits a read of tasks' payloads. Await it before sending the payloads. */
export function createPayloadReadAuditor(commits: GroupCommit) {
  const recorded = new LRUCache<string, true>({ max: 10_000, ttl: DEDUPLICATION_MS });
  return async (by: Session, tasks: readonly string[]): Promise<void> => {
    const cacheKey = (task: string) => `${by.owner} ${task}`;
    const unrecorded = [...new Set(tasks)].filter((task) => !recorded.has(cacheKey(task)));
    if (unrecorded.length === 0) return;
    const records = unrecorded.map((task) => ({ action: "payload.read", by, task }));
    await commits.commit([], records);
    for (const task of unrecorded) recorded.set(cacheKey(task), true);
  };
}
