import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { Store } from "../../store/store.js";
import type { ArtifactEntry, TaskRecord } from "../../store/task-record.js";
import { taskNotFound } from "../errors.js";
import { HighChurnMap } from "../high-churn-map.js";
import type { Commit } from "../ledger.js";

/** A subscriber to one task's changes in this process: its run, a stream or a blocking send. */
export interface Watcher {
  /** The latest record that this watcher has been notified of. */
  task: TaskRecord;
  /** Called after `task` is updated. `commit` is present if this process made the change. */
  changed(commit: Commit | undefined): void;
  /** Called with consecutive chunks that were stored without a new version of the task. */
  appended?(chunks: readonly ArtifactEntry[]): void;
  /** Called when notifications end: the task was erased, the store was restored, or this node is shutting down. */
  dismissed(error: Error): void;
}

/** The topic on which a node announces a commit. The key is the task's id. */
const CHANGED = "changed";
/** The topic on which a node subscribes to a task that another node runs. The key is that node's id and the task's. */
const WATCHED = "watched";
/** The topic on which a node announces chunks of a task that another node watches. The key is its own id. */
const APPENDED = "appended";
const POLL_PAGE = 500;

/**
 * Notifies watchers of commits: this node's immediately, and other nodes' by signal, with polling as the fallback. A
 * node signals the commits of a task that it runs only if another node has subscribed to them.
 */
export class Watchers {
  private readonly byTask = new HighChurnMap<string, Set<Watcher>>();
  /** The tasks being reloaded. True means that another reload was requested meanwhile. */
  private readonly reloading = new Map<string, boolean>();
  /** This node's tasks that other nodes watch. After an eviction, the watcher's next poll subscribes again. */
  private readonly followed = new LRUCache<string, true>({ max: 20_000 });
  private readonly store: Store;
  private closed: Error | undefined;

  constructor(private readonly options: { store: Store; log: Logger; node(): string }) {
    this.store = options.store;
    const { signals, health } = this.store.database;
    // After a restore, what the watchers have seen may no longer be in the store.
    health?.onRestore((outage) => this.dismissAll(outage));
    signals.subscribe(CHANGED, (id) => void this.refresh(id));
    signals.subscribe(WATCHED, (key) => {
      const [node, id = ""] = key.split(" ");
      if (node !== options.node()) return;
      this.followed.set(id, true);
      // Covers any commit made while the subscription was in transit.
      signals.publish(CHANGED, id);
      signals.publish(APPENDED, node);
    });
    signals.subscribe(APPENDED, (node) => void this.refreshChunks(node));
    this.store.chunks.onAppend((id, read) => {
      if (this.followed.has(id)) signals.publish(APPENDED, options.node());
      for (const watcher of this.byTask.get(id) ?? []) watcher.appended?.(read());
    });
  }

  add(watcher: Watcher): void {
    const { closed } = this;
    if (closed) queueMicrotask(() => this.dismiss([watcher], closed));
    const watchers = this.byTask.get(watcher.task.id);
    if (watchers) watchers.add(watcher);
    else this.byTask.set(watcher.task.id, new Set<Watcher>().add(watcher));
    this.subscribeRemote(watcher.task);
  }

  remove(watcher: Watcher): void {
    const watchers = this.byTask.get(watcher.task.id);
    if (watchers?.delete(watcher) && watchers.size === 0) this.byTask.delete(watcher.task.id);
  }

  committed(commit: Commit): void {
    const { id, version, node } = commit.task;
    // No other node can be watching a task that this commit created.
    if (version > 1 && (this.followed.has(id) || !this.runsHere(id))) this.store.database.signals.publish(CHANGED, id);
    if (!node) this.followed.delete(id);
    this.notify(commit.task, commit);
  }

  /** Reloads a watched task, and notifies its watchers if it has changed. */
  async refresh(id: string): Promise<void> {
    if (!this.byTask.get(id)) return;
    if (this.reloading.has(id)) return void this.reloading.set(id, true);
    try {
      do {
        this.reloading.set(id, false);
        const task = await this.store.log.record(id);
        if (task) this.notify(task, undefined);
        else this.dismiss(this.byTask.get(id) ?? [], taskNotFound());
      } while (this.reloading.get(id));
    } catch (error) {
      this.options.log.warn({ err: error, task: id }, "could not read a watched task");
    } finally {
      this.reloading.delete(id);
    }
  }

  /** Compares versions with the store, to find changes whose signal was lost. */
  async poll(): Promise<void> {
    const ids = this.byTask.keys();
    for (let start = 0; start < ids.length; start += POLL_PAGE) {
      const page = ids.slice(start, start + POLL_PAGE);
      const versions = await this.store.log.versions(page);
      // A task of version 0 is not in the store yet.
      const isStale = ({ task }: Watcher) =>
        task.version > 0 && task.version < (versions.get(task.id) ?? Number.POSITIVE_INFINITY);
      const missed = page.filter((id) => [...(this.byTask.get(id) ?? [])].some(isStale));
      await Promise.all(missed.map((id) => this.refresh(id)));
      for (const id of missed) for (const { task } of this.byTask.get(id) ?? []) this.subscribeRemote(task);
    }
    await this.refreshChunks();
  }

  private refreshChunks(node?: string): Promise<void> {
    return this.store.chunks
      .refresh(node)
      .catch((err) => this.options.log.warn({ err }, "could not read another node's chunks"));
  }

  /** Dismisses every watcher, including any that is added later. */
  close(error: Error): void {
    this.closed = error;
    this.dismissAll(error);
  }

  private dismissAll(error: Error): void {
    for (const watchers of this.byTask.values()) this.dismiss(watchers, error);
  }

  private runsHere(id: string): boolean {
    for (const { task } of this.byTask.get(id) ?? []) if (task.node === this.options.node()) return true;
    return false;
  }

  /** Subscribes to the commits of a task that another node runs. */
  private subscribeRemote({ id, node }: TaskRecord): void {
    if (node && node !== this.options.node()) this.store.database.signals.publish(WATCHED, `${node} ${id}`);
  }

  private dismiss(watchers: Iterable<Watcher>, error: Error): void {
    for (const watcher of watchers) {
      this.remove(watcher);
      watcher.dismissed(error);
    }
  }

  private notify(task: TaskRecord, commit: Commit | undefined): void {
    for (const watcher of this.byTask.get(task.id) ?? []) {
      if (task.version <= watcher.task.version) continue;
      if (task.epoch !== watcher.task.epoch) this.subscribeRemote(task);
      watcher.task = task;
      watcher.changed(commit);
    }
  }
}
