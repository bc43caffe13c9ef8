import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { AuditRecorder } from "../audit-record.js";
import type { Database } from "../database.js";
import { GroupCommit } from "../group-commit.js";
import { Outage } from "../outage.js";
import { markTasks } from "./mark-tasks.js";
import { describeRestore, latestRestore, pendingRestore } from "./restores.js";

export interface RestoreBarrierOptions {
  /** `restart` starts a new audit chain, since a restore may have lost the end of the current one. */
  audit: AuditRecorder & { restart(): void };
  log: Logger;
}

const RETRY_MS = 250;

const isRestore = (error: unknown): error is Outage => error instanceof Outage && error.trouble === "restored";

/**
 * Wraps a server's database so that, after a restore from a backup, nothing is committed until every unfinished task is
 * marked as restored. A restore from before startup is handled before this resolves; on failure the database is closed.
 * The driver reports a later restore by failing a commit, and all commits then fail until marking is done.
 */
export async function withRestoreBarrier(database: Database, { audit, log }: RestoreBarrierOptions): Promise<Database> {
  const { health } = database;
  const storage = { database, commits: new GroupCommit(database, audit) };
  let blocked: Outage | undefined;
  let marking: Promise<void> | undefined;
  let closed = false;

  async function reportAndMark(): Promise<void> {
    // Log first, so that a crash cannot leave tasks marked with no log entry.
    const restore = await latestRestore(database);
    if (restore) {
      const { message, ...report } = describeRestore(restore);
      log.error({ restore: report }, `${message}. Unfinished tasks pause before an effect that they might repeat`);
    }
    await markTasks(storage);
  }

  async function recover(): Promise<void> {
    audit.restart();
    while (!closed) {
      try {
        await reportAndMark();
        blocked = undefined;
        return;
      } catch (err) {
        if (isRestore(err)) audit.restart();
        log.warn({ err }, "could not mark the tasks of the restored store");
        await sleep(RETRY_MS);
      }
    }
  }

  try {
    if (await pendingRestore(database)) await reportAndMark();
  } catch (error) {
    await database.close();
    throw error;
  }
  return {
    ...database,
    async commit(batch) {
      if (blocked) {
        health?.failed(blocked);
        throw blocked;
      }
      try {
        return await database.commit(batch);
      } catch (error) {
        if (!isRestore(error)) throw error;
        blocked = error;
        marking = recover();
        health?.restored(error, marking);
        throw error;
      }
    },
    async close() {
      closed = true;
      await marking;
      await database.close();
    },
  };
}
