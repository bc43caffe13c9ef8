/** Builds a task's timeline from its log and its journal. */
import type { TaskRecord } from "../../store/task-record.js";
import type { TaskHistory } from "../../store/timeline.js";
import type { Person, TimelineItem } from "./item.js";
import { callItems, delegationItems } from "./journal-items.js";
import { logItems, unresolvedItems } from "./log-items.js";

export interface TimelineOptions {
  payloads: boolean;
  /** Who made the task's decisions, by pseudonym. */
  people: ReadonlyMap<string | undefined, Person>;
}

export function buildTimeline(
  task: TaskRecord,
  history: TaskHistory,
  { payloads, people }: TimelineOptions,
): TimelineItem[] {
  const logged = [...logItems(history, people), ...unresolvedItems(task, history)];
  // The journal also records an approval or a denial, but not who gave it.
  const decided = new Set(
    logged.flatMap((item) =>
      item.kind === "decision" && /^approval\.(approve|deny)$/.test(item.action) ? (item.effect ?? "") : [],
    ),
  );
  const calls = callItems(history).filter(
    (item) => !(item.kind === "call" && item.call === "approval" && !item.failed && decided.has(item.name)),
  );
  // The sort is stable, so a call comes before log entries from the same millisecond.
  const all = [...calls, ...delegationItems(history), ...logged].sort((a, b) =>
    a.at < b.at ? -1 : Number(a.at > b.at),
  );
  if (!payloads) return all.map(({ parts, value, args, error, ...rest }) => rest);
  return JSON.parse(JSON.stringify(all).replace(SINGLE_USE_URL, "$1[hidden]"));
}

/** These URLs are credentials: they would let a read-only operator act on the task. */
const SINGLE_USE_URL = /(\/_legate\/(?:sign-in|callbacks)\/)[\w.~-]+/g;
