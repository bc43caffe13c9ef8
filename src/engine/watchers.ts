import type { Logger } from "pino";
import type { Store } from "../store/store.js";
import type { TaskRecord } from "../store/task-record.js";
import { taskNotFound } from "./errors.js";
import type { Commit } from "./ledger.js";

/** Someone in this process who follows a task: its run, a stream or a blocking send. */
export interface Watcher {
  /** The latest record that it was told of. */
  task: TaskRecord;
  /** Called after `task` is replaced. The commit comes with it when this process made it. */
  changed(commit: Commit | undefined): void;
  /** It will be told nothing more: the task was erased, or this node is shutting down. */
  dismissed(error: Error): void;
}

const TOPIC = "task";
const POLL_PAGE = 500;

/** Tells watchers of commits: this node's at once, and other nodes' by signal or, failing that, by polling. */
export class Watchers {
  private readonly byTask = new Map<string, Set<Watcher>>();
  /** Tasks being read, and whether each must be read once more. */
  private readonly reading = new Map<string, boolean>();
  private closed: Error | undefined;

  constructor(
    private readonly store: Store,
    private readonly log: Logger,
  ) {
    store.database.signals.subscribe(TOPIC, (id) => void this.refresh(id));
  }

  add(watcher: Watcher): void {
    const { closed } = this;
    if (closed) queueMicrotask(() => this.dismiss([watcher], closed));
    const watchers = this.byTask.get(watcher.task.id);
    if (watchers) watchers.add(watcher);
    else this.byTask.set(watcher.task.id, new Set<Watcher>().add(watcher));
  }

  remove(watcher: Watcher): void {
    const watchers = this.byTask.get(watcher.task.id);
    if (watchers?.delete(watcher) && watchers.size === 0) this.byTask.delete(watcher.task.id);
  }

  committed(commit: Commit): void {
    this.tell(commit.task, commit);
    // No other node can be watching a task that this commit made.
    if (commit.task.version > 1) this.store.database.signals.publish(TOPIC, commit.task.id);
  }

  /** Reads a watched task again, in case it changed unseen. */
  async refresh(id: string): Promise<void> {
    if (!this.byTask.has(id)) return;
    if (this.reading.has(id)) return void this.reading.set(id, true);
    try {
      do {
        this.reading.set(id, false);
        const task = await this.store.log.record(id);
        if (task) this.tell(task, undefined);
        else this.dismiss(this.byTask.get(id) ?? [], taskNotFound());
      } while (this.reading.get(id));
    } catch (error) {
      this.log.warn({ err: error, task: id }, "could not read a watched task");
    } finally {
      this.reading.delete(id);
    }
  }

  /** Finds the changes that no signal announced. */
  async poll(): Promise<void> {
    const ids = [...this.byTask.keys()];
    for (let start = 0; start < ids.length; start += POLL_PAGE) {
      const page = ids.slice(start, start + POLL_PAGE);
      const versions = await this.store.log.versions(page);
      const behind = (id: string) =>
        [...(this.byTask.get(id) ?? [])].some(
          ({ task }) => task.version < (versions.get(id) ?? Number.POSITIVE_INFINITY),
        );
      await Promise.all(page.filter(behind).map((id) => this.refresh(id)));
    }
  }

  /** Dismisses every watcher, and any that comes later. */
  close(error: Error): void {
    this.closed = error;
    for (const watchers of this.byTask.values()) this.dismiss(watchers, error);
  }

  private dismiss(watchers: Iterable<Watcher>, error: Error): void {
    for (const watcher of watchers) {
      this.remove(watcher);
      watcher.dismissed(error);
    }
  }

  private tell(task: TaskRecord, commit: Commit | undefined): void {
    for (const watcher of this.byTask.get(task.id) ?? []) {
      if (task.version <= watcher.task.version) continue;
      watcher.task = task;
      watcher.changed(commit);
    }
  }
}
