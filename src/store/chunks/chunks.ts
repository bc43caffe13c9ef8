/**
 * Streamed chunks are made durable without a commit of their task.
 *
 * While a task's record says `buffering`, its node appends the task's chunks to `chunk_buffer`, in one row with those of
 * all its other tasks. The chunks continue the record's event numbers. The next commit of the task, whoever makes it,
 * must move them to the task's log.
 *
 * So another process that wants to change the task first seals the buffer, in the node's row of `nodes`. Every append
 * is conditional on that row's version, so the node learns of the seal before it can add or send another chunk.
 */
import { LRUCache } from "lru-cache";
import type { Database } from "../database.js";
import type { GroupCommit } from "../group-commit.js";
import type { ArtifactEntry, TaskRecord } from "../task-record.js";
import type { StoredTask } from "../task-rows.js";
import { NodeBuffer } from "./node-buffer.js";
import { type ChunkListener, RemoteBuffer } from "./remote-buffer.js";
import { addSeal, dropRowsOfFormerNodes, readSeals } from "./rows.js";

/** A copy of another node's rows is dropped when nobody has asked for it for this long. It outlasts any one buffer. */
const REMOTE_TTL_MS = 15_000;

export class Chunks {
  /** Absent in a process that runs no tasks. */
  own: NodeBuffer | undefined;
  private readonly remote = new LRUCache<string, RemoteBuffer>({
    ttl: REMOTE_TTL_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  private listener: ChunkListener = () => {};

  constructor(
    private readonly database: Database,
    private readonly commits: GroupCommit,
  ) {
    database.health?.onRestore(() => this.remote.clear());
  }

  /** Starts to buffer under a node's id. What an earlier id has buffered is from now on read from the store. */
  open(node: string, flush: (task: TaskRecord) => void): void {
    const { database, commits } = this;
    this.own?.close();
    const appended = (id: string, chunks: readonly ArtifactEntry[]) => this.listener(id, () => chunks);
    this.own = new NodeBuffer({ database, commits, node, flush, appended });
  }

  onAppend(listener: ChunkListener): void {
    this.listener = listener;
  }

  /** Returns the chunks that follow this version of a task. It may find none once the task has a later version. */
  async after({ buffering, events, id, node }: TaskRecord): Promise<ArtifactEntry[]> {
    if (!buffering || !node) return [];
    const chunks = node === this.own?.node ? this.own.get(id)?.chunks.entries : (await this.updated(node)).chunks(id);
    return chunks?.[0]?.event === events + 1 ? [...chunks] : [];
  }

  /** Adds a task's buffered chunks to what `read` returns of it. */
  async include<Stored extends StoredTask>(read: () => Promise<Stored | undefined>): Promise<Stored | undefined> {
    const stored = await read();
    if (!stored?.task.buffering) return stored;
    const chunks = await this.after(stored.task);
    // If there are none, a commit may have just moved them to the log.
    return chunks.length > 0 ? { ...stored, entries: stored.entries.concat(chunks) } : read();
  }

  /** Like `after`, for a task of another node, which can add no more chunks to this version afterwards. */
  async seal(task: TaskRecord): Promise<ArtifactEntry[]> {
    const node = task.node as string;
    // Alone, since two nodes would deadlock if each locked its own row for an append and then the other's.
    if (await readSeals(this.database, node)) await this.commits.commitAlone([addSeal(node, task)]);
    return this.after(task);
  }

  /** Reports the new chunks of one other node, or of all. It skips a node whose chunks nobody has asked for lately. */
  async refresh(node?: string): Promise<void> {
    const copies = node ? [this.remote.peek(node)] : [...this.remote.values()];
    await Promise.all(copies.map((copy) => copy?.update()));
  }

  /** Deletes the rows of nodes that are gone and have no task left. */
  async dropUnused(): Promise<void> {
    const changes = await dropRowsOfFormerNodes(this.database);
    if (changes.length > 0) await this.commits.commit(changes);
  }

  private async updated(node: string): Promise<RemoteBuffer> {
    const copy = this.remote.get(node) ?? new RemoteBuffer(this.database, node, (id, read) => this.listener(id, read));
    this.remote.set(node, copy);
    await copy.update();
    return copy;
  }
}
