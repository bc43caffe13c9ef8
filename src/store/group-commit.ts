import { A2AError } from "../protocol/errors.js";
import type { AuditRecord, Recorder } from "./audit-record.js";
import type { Change, Database, Write } from "./database.js";

export interface AuditedWrite {
  changes: Write;
  audit: readonly AuditRecord[];
}

/** A place in the next batch. */
export interface Committer {
  /** Called as the batch is put together, so that the write holds all that is ready by then. It must not throw. */
  prepare(): AuditedWrite | undefined;
  /** The write is durable, or one of its changes was refused and none was made. */
  done(refused: Change | undefined): void;
  failed(error: unknown): void;
}

type Prepared = AuditedWrite & { committer: Committer };

/** Bounds a transaction, so that a backlog is committed in pieces of steady latency. */
const MAX_BATCH = 512;

/** Gathers the writes that are ready together into one transaction and one fsync. */
export class GroupCommit {
  private readonly queue: Committer[] = [];
  private flushing: Promise<void> | undefined;

  constructor(
    private readonly database: Database,
    private readonly recorder: Recorder,
  ) {}

  /** Resolves when the changes and their audit records are durable, or with the change that was refused. */
  commit(changes: Write, audit: readonly AuditRecord[] = []): Promise<Change | undefined> {
    return new Promise((done, failed) => this.enqueue({ prepare: () => ({ changes, audit }), done, failed }));
  }

  enqueue(committer: Committer): void {
    this.queue.push(committer);
    this.flushing ??= this.flush();
  }

  /** Resolves when nothing is left to commit. */
  async idle(): Promise<void> {
    await this.flushing;
  }

  private async flush(): Promise<void> {
    do {
      // One turn of the event loop lets every request that has already arrived join the batch.
      await new Promise(setImmediate);
      const batch: Prepared[] = [];
      for (const committer of this.queue.splice(0, MAX_BATCH)) {
        const write = committer.prepare();
        if (write) batch.push({ changes: write.changes, audit: write.audit, committer });
      }
      await this.commitBatch(batch);
    } while (this.queue.length > 0);
    this.flushing = undefined;
  }

  /** Refused writes are dropped and the rest sent again, so the audit block lists exactly what was committed. */
  private async commitBatch(batch: Prepared[]): Promise<void> {
    const refused = new Map<Prepared, Change | undefined>();
    let writes = batch;
    try {
      while (writes.length > 0) {
        const block = this.recorder.block(writes.flatMap((write) => write.audit));
        const refusals = await this.database.commit([...writes.map((write) => write.changes), block.changes]);
        if (refusals.length === 0) {
          block.committed();
          break;
        }
        for (const { write, change } of refusals) {
          const loser = writes[write];
          if (!loser) throw new Error("Another process wrote to this process's audit chain");
          refused.set(loser, loser.changes[change]);
        }
        writes = writes.filter((write) => !refused.has(write));
      }
    } catch (error) {
      // An outage fails them all. Any other fault may be one write's alone.
      for (const write of writes) {
        if (writes.length === 1 || error instanceof A2AError) write.committer.failed(error);
        else await this.commitBatch([write]);
      }
      writes = [];
    }
    for (const write of writes) write.committer.done(undefined);
    // Told last, so that a write which lost to another in its own batch can read the winner.
    for (const [write, change] of refused) write.committer.done(change);
  }
}
