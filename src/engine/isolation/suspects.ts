/** Limits how many tasks suspected of crashing the process run at once. `machine/crashes.ts` explains the method. */
import type { Suspect, TaskRecord } from "../../store/task-record.js";

/** A suspect that has survived its window runs like any other task. */
export const isUnderTest = (task: TaskRecord): task is TaskRecord & { suspect: Suspect } =>
  task.suspect !== undefined && task.suspect.phase !== "survived";

/** The suspects that this process is running. Their number may not exceed the `group` of any of them. */
export class SuspectsUnderTest {
  private readonly suspects = new Set<Suspect>();

  admits({ group }: Suspect): boolean {
    const { size } = this.suspects;
    if (size >= group) return false;
    for (const other of this.suspects) if (size >= other.group) return false;
    return true;
  }

  add(suspect: Suspect): void {
    this.suspects.add(suspect);
  }

  delete(suspect: Suspect): void {
    this.suspects.delete(suspect);
  }
}
