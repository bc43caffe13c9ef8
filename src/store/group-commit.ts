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
/** With this many writes ready, an idle database starts on them while this thread reads further requests. */
const WORTH_A_COMMIT = 16;

/**
 * Gathers the writes that are ready together into one transaction and one fsync. The next batch is put together while
 * the database works on this one, so that neither waits for the other.
 */
export class GroupCommit {
  private waiting: Committer[] = [];
  private readonly ready: Prepared[] = [];
  private committing: Promise<void> | undefined;
  private lastSize = 0;
  private scheduled = false;

  constructor(
    private readonly database: Pick<Database, "commit">,
    private readonly recorder: Recorder,
  ) {}

  /** Resolves when the changes and their audit records are durable, or with the change that was refused. */
  commit(changes: Write, audit: readonly AuditRecord[] = []): Promise<Change | undefined> {
    return new Promise((done, failed) => this.enqueue({ prepare: () => ({ changes, audit }), done, failed }));
  }

  enqueue(committer: Committer): void {
    if (this.waiting.push(committer) === WORTH_A_COMMIT) process.nextTick(() => this.advance());
    if (this.scheduled) return;
    // One turn of the event loop lets every request that has already arrived join the batch.
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.advance();
    });
  }

  /** Resolves when nothing is left to commit. */
  async idle(): Promise<void> {
    while (this.committing || this.waiting.length > 0) await (this.committing ?? new Promise(setImmediate));
  }

  private advance(): void {
    const { waiting } = this;
    this.waiting = [];
    for (const committer of waiting) {
      const write = committer.prepare();
      if (write) this.ready.push({ changes: write.changes, audit: write.audit, committer });
    }
    if (!this.committing) this.commitNext();
  }

  private commitNext(): void {
    if (this.ready.length === 0) return;
    // Callers who wait for their answers come back together. Taking at most half of them keeps two groups in turn.
    const share = Math.max(WORTH_A_COMMIT, (this.ready.length + this.lastSize) >> 1);
    const batch = this.ready.splice(0, Math.min(share, MAX_BATCH));
    this.lastSize = batch.length;
    this.committing = this.commitBatch(batch).then((tell) => {
      this.committing = undefined;
      this.commitNext();
      tell();
    });
  }

  /**
   * Refused writes are dropped and the rest sent again, so the audit block lists exactly what was committed. Gives the
   * function that tells each committer how it went.
   */
  private async commitBatch(batch: Prepared[]): Promise<() => void> {
    const outcomes: (() => void)[] = [];
    let writes = batch;
    try {
      while (writes.length > 0) {
        const block = this.recorder.block(writes.flatMap((write) => write.audit));
        const refusals = await this.database.commit([...writes.map((write) => write.changes), block.changes]);
        if (refusals.length === 0) {
          block.committed();
          break;
        }
        const refused = new Map(refusals.map(({ write, change }) => [write, change]));
        if (refused.has(writes.length)) throw new Error("Another process wrote to this process's audit chain");
        writes = writes.filter(({ changes, committer }, index) => {
          const change = refused.get(index);
          if (change !== undefined) outcomes.push(() => committer.done(changes[change]));
          return change === undefined;
        });
      }
    } catch (error) {
      // An outage fails them all. Any other fault may be one write's alone.
      const shared = writes.length === 1 || error instanceof A2AError;
      for (const write of writes)
        outcomes.push(shared ? () => write.committer.failed(error) : await this.commitBatch([write]));
      writes = [];
    }
    // Refusals are told only now, so that a write which lost to another in its own batch can read the winner.
    return () => {
      for (const write of writes) write.committer.done(undefined);
      for (const tell of outcomes) tell();
    };
  }
}
