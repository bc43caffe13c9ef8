/** The rules for each kind of wait. A kind that is added to `Wait` does not compile until it has a row here. */
import type { TaskState } from "../../protocol/types.js";
import type { Ending, Wait } from "../../store/task-record.js";
import type { SlotKind } from "./slots.js";

export type WaitKind = Wait["kind"];

interface WaitRules {
  /** The state of a task that is parked on this wait. A WORKING wait is not shown to the caller. */
  state: TaskState;
  /** What happens when the wait's `until` passes: the task ends like this, or its handler is woken. */
  expiry: Ending | "wake";
  /** The kinds of journal slot that hold this wait's result and appear as rows in the operators' timeline. */
  timeline: readonly SlotKind[];
}

export const WAIT_KINDS = {
  answer: {
    state: "TASK_STATE_INPUT_REQUIRED",
    expiry: { as: "failed", text: "The task's deadline passed while it waited for the answer" },
    // The timeline already shows the answer as a message.
    timeline: [],
  },
  time: { state: "TASK_STATE_WORKING", expiry: "wake", timeline: ["sleep", "callback"] },
  approval: {
    state: "TASK_STATE_AUTH_REQUIRED",
    expiry: { as: "rejected", text: "The approval expired" },
    timeline: ["approval"],
  },
  credential: {
    state: "TASK_STATE_AUTH_REQUIRED",
    expiry: { as: "failed", text: "The task's deadline passed while it waited for the credential" },
    timeline: ["credential"],
  },
} as const satisfies Record<WaitKind, WaitRules>;

/** How the task ends when this wait expires. Undefined if its handler is woken instead, as with its own `timeout`. */
export function endingOnExpiry({ kind, timesOut }: Wait): Ending | undefined {
  const { expiry } = WAIT_KINDS[kind];
  return timesOut || expiry === "wake" ? undefined : expiry;
}

export const isTimer = (wait: Wait): boolean => endingOnExpiry(wait) === undefined;

/** Whether the wait is only the pause between two polls of a peer, or two tries of a call. */
export const isPoll = (wait: Wait): boolean => wait.kind === "time" && wait.polls === true;
