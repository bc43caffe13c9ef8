import { A2AError } from "../protocol/errors.js";
import type { AuditRecord, AuditRecorder } from "./audit-record.js";
import type { Change, Database, Write } from "./database.js";

export interface AuditedWrite {
  changes: Write;
  audit: readonly AuditRecord[];
  /** Whether the write needs a transaction of its own. */
  alone?: boolean | undefined;
}

/** A participant in the next batch, which supplies a write and is told the result. */
export interface Committer {
  /** Called when the batch is assembled, so that the write includes everything ready by then. It must not throw. */
  prepare(): AuditedWrite | undefined;
  /** Called when the write is durable, or with the rejected change if nothing was applied. */
  done(refused: Change | undefined): void;
  failed(error: unknown): void;
}

type PreparedWrite = AuditedWrite & { committer: Committer };

/** Limits a transaction's size, so that latency stays steady during a backlog. */
const MAX_BATCH = 512;
/** Once this many writes are waiting, start a commit without waiting for the event loop to read more requests. */
const EAGER_BATCH = 16;

/** Combines concurrent writes into one transaction and one fsync, and assembles the next batch meanwhile. */
export class GroupCommit {
  private waiting: Committer[] = [];
  private readonly ready: PreparedWrite[] = [];
  private committing: Promise<void> | undefined;
  private lastSize = 0;
  private scheduled = false;

  constructor(
    private readonly database: Pick<Database, "commit">,
    private readonly recorder: AuditRecorder,
  ) {}

  /** Resolves with undefined once the changes and their audit records are durable, or with the rejected change. */
  commit(changes: Write, audit: readonly AuditRecord[] = []): Promise<Change | undefined> {
    return new Promise((done, failed) => this.enqueue({ prepare: () => ({ changes, audit }), done, failed }));
  }

  /** Like `commit`, in a transaction that holds no other write's locks. */
  commitAlone(changes: Write): Promise<Change | undefined> {
    const write = { changes, audit: [], alone: true };
    return new Promise((done, failed) => this.enqueue({ prepare: () => write, done, failed }));
  }

  enqueue(committer: Committer): void {
    if (this.waiting.push(committer) === EAGER_BATCH) process.nextTick(() => this.advance());
    if (this.scheduled) return;
    // One turn of the event loop lets every request that has already arrived join the batch.
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.advance();
    });
  }

  /** For a committer whose `prepare` brings other committers into the batch that is being assembled. */
  prepareNow(committer: Committer): void {
    const write = committer.prepare();
    if (write) this.ready.push({ changes: write.changes, audit: write.audit, alone: write.alone, committer });
  }

  async idle(): Promise<void> {
    while (this.committing || this.waiting.length > 0) await (this.committing ?? new Promise(setImmediate));
  }

  private advance(): void {
    const { waiting } = this;
    this.waiting = [];
    for (const committer of waiting) this.prepareNow(committer);
    if (!this.committing) this.commitNext();
  }

  private commitNext(): void {
    if (this.ready.length === 0) return;
    // Callers in one batch send their next writes together. Taking at most half keeps two groups alternating.
    const share = Math.max(EAGER_BATCH, (this.ready.length + this.lastSize) >> 1);
    const end = this.ready.findIndex((write, index) => write.alone || index === Math.min(share, MAX_BATCH));
    const batch = this.ready.splice(0, end < 0 ? share : Math.max(end, 1));
    this.lastSize = batch.length;
    this.committing = this.commitBatch(batch).then((report) => {
      this.committing = undefined;
      this.commitNext();
      report();
    });
  }

  /**
   * Commits a batch, retrying without the rejected writes so that the audit block lists exactly what was committed.
   * Returns a function that reports each write's result to its committer.
   */
  private async commitBatch(batch: PreparedWrite[]): Promise<() => void> {
    const outcomes: (() => void)[] = [];
    let writes = batch;
    try {
      while (writes.length > 0) {
        const block = this.recorder.block(writes.flatMap((write) => write.audit));
        const rejections = await this.database.commit([...writes.map((write) => write.changes), block.changes]);
        if (rejections.length === 0) {
          block.committed();
          break;
        }
        const refused = new Map(rejections.map(({ write, change }) => [write, change]));
        if (refused.has(writes.length)) throw new Error("Another process wrote to this process's audit chain");
        writes = writes.filter(({ changes, committer }, index) => {
          const change = refused.get(index);
          if (change !== undefined) outcomes.push(() => committer.done(changes[change]));
          return change === undefined;
        });
      }
    } catch (error) {
      // An outage fails every write. Any other error may be caused by a single write, so retry each alone.
      const shared = writes.length === 1 || error instanceof A2AError;
      for (const write of writes)
        outcomes.push(shared ? () => write.committer.failed(error) : await this.commitBatch([write]));
      writes = [];
    }
    // Rejections are reported last, so that a write which lost to another in its own batch can read the winner.
    return () => {
      for (const write of writes) write.committer.done(undefined);
      for (const report of outcomes) report();
    };
  }
}
