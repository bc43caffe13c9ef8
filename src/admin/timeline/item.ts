/** The items of a task's timeline. */
import type { Caller } from "../../agent/caller.js";
import type { Evidence } from "../../agent/effect.js";
import { WAIT_KINDS } from "../../engine/machine/wait-kinds.js";
import type { Part, TaskState } from "../../protocol/types.js";
import type { ErrorReport, PauseReason } from "../../store/task-record.js";

/** The journal slots to show. The others are internal, or also appear in the log. */
export const SHOWN_SLOTS = [
  "step",
  "tool",
  "race",
  "inbox",
  "fetch",
  "spend",
  "backoff",
  ...Object.values(WAIT_KINDS).flatMap(({ timeline }) => timeline),
] as const;
export type TimelineCall = (typeof SHOWN_SLOTS)[number];

/** These fields are sent only on request, and reading them is audited. */
interface Payloads {
  parts?: Part[] | undefined;
  value?: unknown;
  args?: unknown;
  error?: ErrorReport | undefined;
}

export type Person = Pick<Caller, "agent" | "user">;

export type TimelineItem = { at: string } & Payloads &
  (
    | { kind: "message" }
    | {
        kind: "status";
        state: TaskState;
        paused?: PauseReason | undefined;
        approval?: string | undefined;
        errorId?: string | undefined;
      }
    | { kind: "artifact"; name: string; chunks: number; until: string }
    | ({ kind: "effect" } & Evidence)
    | { kind: "delegation"; name: string; peer: string; status: "started" | "answered" | "failed" }
    | { kind: "call"; call: TimelineCall; name: string; failed: boolean }
    | { kind: "failure"; summary: string; ends: boolean; errorId?: string | undefined; call?: string | undefined }
    /** `action` is the decision's name in the audit log. `by` is absent once that person's data has been erased. */
    | {
        kind: "decision";
        action: string;
        by?: Person | undefined;
        effect?: string | undefined;
        edited?: true | undefined;
      }
    | { kind: "settlement"; happened: boolean; note: string }
    | { kind: "gap"; omitted: number; of: "characters" | "calls" }
  );
