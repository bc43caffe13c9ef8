/** Builds the operator's view of a task: its summary and its timeline. */
import type { Caller } from "../agent/caller.js";
import type { EffectClass, Evidence, Outcome } from "../agent/effect.js";
import { PAUSE_REASONS } from "../engine/machine/pause.js";
import { type StoredValue, slots, splitSlot } from "../engine/machine/slots.js";
import { isoTime } from "../engine/machine/update.js";
import { WAIT_KINDS, type WaitKind } from "../engine/machine/wait-kinds.js";
import { decodeValue, toJson } from "../engine/values/serialize.js";
import { applyToArtifact } from "../protocol/artifacts.js";
import type { Artifact, Part, TaskState } from "../protocol/types.js";
import type { PauseReason, TaskRecord } from "../store/task-record.js";
import type { TaskHistory } from "../store/timeline.js";
import { readDelegations } from "./delegations.js";

/** Holds no payload. */
export interface TaskSummary {
  id: string;
  contextId: string;
  skill: string;
  effect: EffectClass;
  caller: Caller;
  state: TaskState;
  outcome?: Outcome | undefined;
  waits: { kind: WaitKind; until: string }[];
  paused?: PauseSummary | undefined;
  /** The task was unfinished when the store was restored, and no operator has resumed it since. */
  restored?: true | undefined;
  /** The task ended with a compensation still owed, and no operator has marked it as done. */
  uncompensated?: true | undefined;
  /** The agent version that started the task. */
  startedOn: string;
  createdAt: string;
  updatedAt: string;
  version: number;
}

export interface PauseSummary {
  reason: PauseReason;
  since: string;
  /** When the task is abandoned, if it is still paused. */
  until: string;
  call?: string | undefined;
  problem: string;
  remedy: string;
}

/** `parts` and `value` are payloads. */
export type TimelineItem = { at: string; parts?: Part[] | undefined; value?: unknown } & (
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
  | { kind: "settlement"; happened: boolean; note: string }
  | { kind: "gap"; omitted: number; of: "characters" | "calls" }
);

export function summarizeTask(task: TaskRecord): TaskSummary {
  const { id, contextId, skill, effect, state, outcome, version, waits = [] } = task;
  return {
    id,
    contextId,
    skill,
    effect,
    caller: task.principal.caller,
    state,
    outcome,
    waits: waits.map(({ kind, until }) => ({ kind, until: isoTime(until) })),
    paused: summarizePause(task),
    restored: task.restored ? true : undefined,
    startedOn: task.startedOn ?? `${task.major}.0.0`,
    createdAt: isoTime(task.createdAt),
    updatedAt: isoTime(task.updatedAt),
    version,
  };
}

function summarizePause({ paused, dueAt = 0 }: TaskRecord): PauseSummary | undefined {
  if (!paused) return undefined;
  const { reason, since, call, problem } = paused;
  return { reason, since: isoTime(since), until: isoTime(dueAt), call, problem, remedy: PAUSE_REASONS[reason].remedy };
}

export function buildTimeline(history: TaskHistory, { payloads }: { payloads: boolean }): TimelineItem[] {
  // The sort is stable, so a call comes before log entries from the same millisecond.
  const all = [...callItems(history), ...delegationItems(history), ...logItems(history)].sort((a, b) =>
    a.at < b.at ? -1 : Number(a.at > b.at),
  );
  if (!payloads) return all.map(({ parts: _, value: __, ...rest }) => rest);
  return JSON.parse(JSON.stringify(all).replace(SINGLE_USE_URL, "$1[hidden]"));
}

/** These URLs are credentials: they would let a read-only operator act on the task. */
const SINGLE_USE_URL = /(\/_legate\/(?:sign-in|callbacks)\/)[\w.~-]+/g;

/** The journal slots to show. The others are internal, or also appear in the log. */
const SHOWN_SLOTS = [
  "step",
  "tool",
  "race",
  "inbox",
  ...Object.values(WAIT_KINDS).flatMap(({ timeline }) => timeline),
] as const;
export type TimelineCall = (typeof SHOWN_SLOTS)[number];

function callItems({ journal, skipped }: TaskHistory): TimelineItem[] {
  const shown = journal.flatMap(({ slot, at, value }): TimelineItem | [] => {
    const { kind, id: name } = splitSlot(slot);
    const call = SHOWN_SLOTS.find((shown) => shown === kind);
    if (!call) return [];
    // The names of these two slots are hashes, which mean nothing to a reader.
    const named = call === "callback" || call === "credential" ? "" : name;
    const { error, body, timedOut, winner } = (value ?? {}) as Record<string, unknown>;
    const failed = error !== undefined || timedOut === true;
    const output = error ?? readResult(value) ?? body ?? winner;
    if (call === "inbox" && Array.isArray(output) && output.length === 0) return [];
    return { kind: "call", at: isoTime(at), call, name: named, failed, value: output };
  });
  return skipped ? [...shown, { kind: "gap", at: isoTime(skipped.at), omitted: skipped.omitted, of: "calls" }] : shown;
}

function readResult(value: unknown): unknown {
  const stored = (value ?? {}) as StoredValue;
  return stored.rich === undefined ? stored.result : toJson(decodeValue(stored));
}

/** Read from the journal, because the log has no entry for a read-only delegation. */
function delegationItems({ journal }: TaskHistory): TimelineItem[] {
  return readDelegations(journal).flatMap(
    ({ at, name, status, startedAt, delegation: { peer }, result }): TimelineItem[] => {
      const named = { kind: "delegation", name, peer } as const;
      const began = { ...named, at: isoTime(Math.min(startedAt || at, at)), status: "started" } as const;
      if (status === "started") return [began];
      const { parts, failure } = result ?? {};
      return [began, { ...named, at: isoTime(at), status: failure ? "failed" : "answered", parts, value: failure }];
    },
  );
}

function logItems({ log, journal }: TaskHistory): TimelineItem[] {
  const results = new Map(journal.map(({ slot, value }) => [slot, value as { result?: unknown; refusal?: unknown }]));
  const delegated = new Set(readDelegations(journal).map(({ name }) => name));
  const artifacts = new Map<string, { artifact: Artifact; shown: TimelineItem & { kind: "artifact" } }>();
  return log.flatMap((item): TimelineItem | [] => {
    const at = isoTime(item.at);
    if ("omitted" in item) return { kind: "gap", at, omitted: item.omitted, of: "characters" };
    const { entry } = item;
    if ("message" in entry) return { kind: "message", at, parts: entry.message.parts };
    if ("remembered" in entry) return [];
    if ("settlement" in entry) return { kind: "settlement", ...entry.settlement };
    if ("failure" in entry || "decision" in entry) return [];
    if ("status" in entry) {
      const { approval, errorId, paused } = (entry.metadata?.legate ?? {}) as {
        approval?: { id: string };
        errorId?: string;
        paused?: { reason: PauseReason };
      };
      return {
        kind: "status",
        at,
        state: entry.status.state,
        paused: paused?.reason,
        approval: approval?.id,
        errorId,
        parts: entry.status.message?.parts,
      };
    }
    if ("evidence" in entry) {
      const { name, status, compensation = "pending" } = entry.evidence;
      if (delegated.has(name)) return [];
      const stored = status !== "started" && compensation === "pending" ? results.get(slots.effect(name)) : undefined;
      return { kind: "effect", ...entry.evidence, value: readResult(stored) ?? stored?.refusal };
    }
    // Merge an artifact's chunks into one item, at the position of the first chunk.
    const { artifactId, name = artifactId } = entry.artifact;
    const earlier = artifacts.get(artifactId);
    const artifact = applyToArtifact(earlier?.artifact, entry);
    const shown = earlier?.shown ?? { kind: "artifact", at, name, chunks: 0, until: at };
    Object.assign(shown, { parts: artifact.parts, chunks: shown.chunks + 1, until: at });
    artifacts.set(artifactId, { artifact, shown });
    return earlier ? [] : shown;
  });
}
