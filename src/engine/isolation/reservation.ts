import type { Suspect, TaskRecord } from "../../store/task-record.js";
import { parsedBytes } from "../machine/parsed-bytes.js";
import { callerKey, type HandlerMemory, UNCOUNTED_BYTES } from "./memory.js";
import type { RunningCounts } from "./running-counts.js";
import { isUnderTest, type SuspectsUnderTest } from "./suspects.js";

/** The limits that decide whether another task may start. `memory` and `suspects` are shared by a process's agents. */
export interface NodeCapacity {
  counts: RunningCounts;
  memory: HandlerMemory;
  suspects: SuspectsUnderTest;
}

/** What starts a task: the commit that accepts it, a commit that wakes it, or the scheduler. */
export type StartReason = "new" | "woken" | "due";

/** The node capacity that one task holds, from when it is leased until its run ends. */
export class Reservation {
  private bytes = 0;
  private suspect: Suspect | undefined;

  /** Returns undefined if there is no capacity for the task now. */
  static tryAcquire(capacity: NodeCapacity, task: TaskRecord, start: StartReason): Reservation | undefined {
    const { counts, memory, suspects } = capacity;
    const fits =
      counts.remaining(task.principal, task.skill, start === "new") > 0 &&
      (!isUnderTest(task) || suspects.admits(task.suspect)) &&
      memory.admitsRun(callerKey(task.principal), parsedBytes(task), start === "due");
    return fits ? new Reservation(capacity, task) : undefined;
  }

  private constructor(
    private readonly capacity: NodeCapacity,
    /** The task as it was leased. */
    readonly task: TaskRecord,
  ) {
    capacity.counts.add(task, 1);
    this.resize(parsedBytes(task));
    if (!isUnderTest(task)) return;
    this.suspect = task.suspect;
    capacity.suspects.add(task.suspect);
  }

  /** Resizes the reservation as the journal grows. Returns true if the task has just stopped being tested for crashes. */
  update(task: TaskRecord): boolean {
    this.resize(parsedBytes(task));
    return !isUnderTest(task) && this.endTest();
  }

  release(): void {
    this.capacity.counts.add(this.task, -1);
    this.resize(0);
    this.endTest();
  }

  private resize(bytes: number): void {
    const counted = bytes > UNCOUNTED_BYTES ? bytes : 0;
    if (counted !== this.bytes) this.capacity.memory.runs.add(callerKey(this.task.principal), counted - this.bytes);
    this.bytes = counted;
  }

  private endTest(): boolean {
    if (!this.suspect) return false;
    this.capacity.suspects.delete(this.suspect);
    this.suspect = undefined;
    return true;
  }
}
