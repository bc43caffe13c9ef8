/** The timeline's items that come from a task's journal. */
import { type Backoff, type StoredResponse, type StoredValue, splitSlot } from "../../engine/machine/slots.js";
import { isoTime } from "../../engine/machine/update.js";
import { hideCredentials } from "../../engine/values/error-report.js";
import { decodeValue, toJson } from "../../engine/values/serialize.js";
import type { Spent } from "../../store/budgets.js";
import type { TaskHistory } from "../../store/timeline.js";
import { readDelegations } from "../delegations.js";
import { SHOWN_SLOTS, type TimelineCall, type TimelineItem } from "./item.js";

type Description = { name: string; failed?: boolean; value?: unknown };

/** For the entries whose names mean nothing to a reader. A value is absent if it was too large to read. */
const DESCRIBE: Partial<Record<TimelineCall, (name: string, value: unknown) => Description>> = {
  fetch(_, value) {
    const { head, text, error } = (value ?? {}) as StoredResponse;
    const failed = error !== undefined || (head?.status ?? 0) >= 400;
    return { name: head ? `HTTP ${head.status}` : "", failed, value: withoutCredentials(error ?? text) };
  },
  spend(_, value) {
    const amounts = Object.entries(value as Spent).filter(([, amount]) => amount > 0);
    return { name: amounts.map(([unit, amount]) => `${amount} ${unit}`).join(", ") || "nothing" };
  },
  backoff(slot, value) {
    const { tries, until } = value as Backoff;
    return { name: `${splitSlot(slot).id}, try ${tries + 1} at ${isoTime(until)}` };
  },
};

export function callItems({ journal, skipped }: TaskHistory): TimelineItem[] {
  const shown = journal.flatMap(({ slot, at, value }): TimelineItem | [] => {
    const { kind, id: name } = splitSlot(slot);
    const call = SHOWN_SLOTS.find((shown) => shown === kind);
    if (!call) return [];
    // The names of these two slots are hashes, which mean nothing to a reader.
    const named = call === "callback" || call === "credential" ? "" : name;
    const { error, body, timedOut, winner } = (value ?? {}) as Record<string, unknown>;
    const failed = error !== undefined || timedOut === true;
    const output = withoutCredentials(error) ?? readResult(value) ?? body ?? winner;
    if (call === "inbox" && Array.isArray(output) && output.length === 0) return [];
    return {
      kind: "call",
      at: isoTime(at),
      call,
      name: named,
      failed,
      value: output,
      ...DESCRIBE[call]?.(name, value),
    };
  });
  return skipped ? [...shown, { kind: "gap", at: isoTime(skipped.at), omitted: skipped.omitted, of: "calls" }] : shown;
}

/** The journal keeps an error's message as the handler got it, which may quote a credential that Legate never saw. */
export const withoutCredentials = (error: unknown): unknown =>
  error &&
  JSON.parse(JSON.stringify(error), (_, value) => (typeof value === "string" ? hideCredentials(value) : value));

export function readResult(value: unknown): unknown {
  const stored = (value ?? {}) as StoredValue;
  return stored.rich === undefined ? stored.result : toJson(decodeValue(stored));
}

/** Read from the journal, because the log has no entry for a read-only delegation. */
export function delegationItems({ journal }: TaskHistory): TimelineItem[] {
  return readDelegations(journal).flatMap(
    ({ at, name, status, startedAt, delegation: { peer }, result, shownArgs: args }): TimelineItem[] => {
      const named = { kind: "delegation", name, peer } as const;
      const began = { ...named, at: isoTime(Math.min(startedAt || at, at)), status: "started", args } as const;
      if (status === "started") return [began];
      const { parts, failure } = result ?? {};
      return [began, { ...named, at: isoTime(at), status: failure ? "failed" : "answered", parts, value: failure }];
    },
  );
}
