import { Chunks } from "./chunks/chunks.js";
import { ClaimReader } from "./claim-reader.js";
import type { Database } from "./database.js";
import type { GroupCommit } from "./group-commit.js";
import { OwnedTasks } from "./owned-tasks.js";
import { Replies } from "./replies.js";
import { SchedulerStore } from "./scheduler-store.js";
import { TaskLog } from "./task-log.js";

/** A database for reads, with the group commit that all writes go through. */
export interface Storage {
  database: Database;
  commits: GroupCommit;
}

/** One agent's view of the storage. Agents that share a database share no tasks. */
export interface Store extends Storage {
  chunks: Chunks;
  claims: ClaimReader;
  owned: OwnedTasks;
  log: TaskLog;
  replies: Replies;
  work: SchedulerStore;
}

export function createStore({ database, commits }: Storage, agent: string): Store {
  const chunks = new Chunks(database, commits);
  return {
    database,
    commits,
    chunks,
    claims: new ClaimReader(database),
    owned: new OwnedTasks(database, agent, chunks),
    log: new TaskLog(database),
    replies: new Replies(database, agent),
    work: new SchedulerStore(database),
  };
}
