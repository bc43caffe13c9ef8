/** Builds the operator's view of a task: its summary and its timeline. */
import type { Caller } from "../agent/caller.js";
import type { EffectClass, Evidence, Outcome } from "../agent/effect.js";
import { PAUSE_REASONS } from "../engine/machine/pause.js";
import { type EffectState, type StoredValue, slots, splitSlot } from "../engine/machine/slots.js";
import { isoTime } from "../engine/machine/update.js";
import { WAIT_KINDS, type WaitKind } from "../engine/machine/wait-kinds.js";
import { hideCredentials } from "../engine/values/error-report.js";
import { decodeValue, toJson } from "../engine/values/serialize.js";
import { applyToArtifact } from "../protocol/artifacts.js";
import type { Artifact, Part, TaskState } from "../protocol/types.js";
import type { ErrorReport, PauseReason, TaskRecord } from "../store/task-record.js";
import type { TaskHistory } from "../store/timeline.js";
import { readDelegations } from "./delegations.js";
import { unresolvedEffects } from "./owed.js";

/** Holds no payload. */
export interface TaskSummary {
  id: string;
  contextId: string;
  skill: string;
  effect: EffectClass;
  caller: Caller;
  state: TaskState;
  outcome?: Outcome | undefined;
  /** `approval` is the id of the approval that is awaited. */
  waits: { kind: WaitKind; until: string; approval?: string | undefined }[];
  paused?: PauseSummary | undefined;
  /** The task was unfinished when the store was restored, and no operator has resumed it since. */
  restored?: true | undefined;
  /** The task ended with a compensation still owed, and no operator has marked it as done. */
  uncompensated?: true | undefined;
  /** The failed task that this one retries, and the task that retries this one. */
  retryOf?: string | undefined;
  retriedAs?: string | undefined;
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

/** These fields are sent only on request, and reading them is audited. */
interface Payloads {
  parts?: Part[] | undefined;
  value?: unknown;
  args?: unknown;
  error?: ErrorReport | undefined;
}

type Person = Pick<Caller, "agent" | "user">;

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
    waits: waits.map((wait) => ({
      kind: wait.kind,
      until: isoTime(wait.until),
      approval: wait.kind === "approval" ? wait.id : undefined,
    })),
    paused: summarizePause(task),
    restored: task.restored ? true : undefined,
    retryOf: task.retryOf,
    retriedAs: task.retriedAs,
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
  // The journal also records an approval, but not who gave it.
  const approved = new Set(
    logged.flatMap((item) =>
      item.kind === "decision" && item.action === "approval.approve" ? (item.effect ?? "") : [],
    ),
  );
  const calls = callItems(history).filter(
    (item) => !(item.kind === "call" && item.call === "approval" && !item.failed && approved.has(item.name)),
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
    const output = withoutCredentials(error) ?? readResult(value) ?? body ?? winner;
    if (call === "inbox" && Array.isArray(output) && output.length === 0) return [];
    return { kind: "call", at: isoTime(at), call, name: named, failed, value: output };
  });
  return skipped ? [...shown, { kind: "gap", at: isoTime(skipped.at), omitted: skipped.omitted, of: "calls" }] : shown;
}

/** The journal keeps an error's message as the handler got it, which may quote a credential that Legate never saw. */
const withoutCredentials = (error: unknown): unknown =>
  error &&
  JSON.parse(JSON.stringify(error), (_, value) => (typeof value === "string" ? hideCredentials(value) : value));

function readResult(value: unknown): unknown {
  const stored = (value ?? {}) as StoredValue;
  return stored.rich === undefined ? stored.result : toJson(decodeValue(stored));
}

/** Read from the journal, because the log has no entry for a read-only delegation. */
function delegationItems({ journal }: TaskHistory): TimelineItem[] {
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

const effectStates = ({ journal }: TaskHistory) =>
  new Map(journal.map(({ slot, value }) => [slot, value as EffectState | undefined]));

/** The log has no entry for an effect that gave no result, or for a compensation that never began. */
function unresolvedItems(task: TaskRecord, history: TaskHistory): TimelineItem[] {
  const results = effectStates(history);
  const at = isoTime(task.updatedAt);
  return unresolvedEffects(task, history)
    .filter(({ compensation }) => compensation !== "failed")
    .map((evidence) => ({
      kind: "effect",
      ...evidence,
      at,
      args: results.get(slots.effect(evidence.name))?.shownArgs,
    }));
}

function logItems(history: TaskHistory, people: TimelineOptions["people"]): TimelineItem[] {
  const { log, journal } = history;
  const results = effectStates(history);
  const delegated = new Set(readDelegations(journal).map(({ name }) => name));
  const artifacts = new Map<string, { artifact: Artifact; shown: TimelineItem & { kind: "artifact" } }>();
  return log.flatMap((item): TimelineItem | [] => {
    const at = isoTime(item.at);
    if ("omitted" in item) return { kind: "gap", at, omitted: item.omitted, of: "characters" };
    const { entry } = item;
    if ("message" in entry) return { kind: "message", at, parts: entry.message.parts };
    if ("remembered" in entry) return [];
    if ("settlement" in entry) return { kind: "settlement", ...entry.settlement };
    if ("decision" in entry) return { kind: "decision", at, ...entry.decision, by: people.get(entry.decision.by) };
    if ("failure" in entry) {
      const { summary, errorId, ending, message, stack } = entry.failure;
      return {
        kind: "failure",
        at,
        summary,
        ends: ending !== undefined,
        errorId,
        call: ending?.call?.name,
        error: { message, stack },
      };
    }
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
      const state = results.get(slots.effect(name));
      const stored = status !== "started" && compensation === "pending" ? state : undefined;
      const args = status !== "happened" || compensation === "failed" ? state?.shownArgs : undefined;
      return {
        kind: "effect",
        ...entry.evidence,
        args,
        value: readResult(stored) ?? withoutCredentials(stored?.refusal),
      };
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
