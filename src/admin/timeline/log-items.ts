/** The timeline's items that come from a task's log. */
import { type EffectState, slots } from "../../engine/machine/slots.js";
import { isoTime } from "../../engine/machine/update.js";
import { applyToArtifact } from "../../protocol/artifacts.js";
import type { Artifact } from "../../protocol/types.js";
import { countEvents } from "../../store/chunks/fold.js";
import type { PauseReason, TaskRecord } from "../../store/task-record.js";
import type { TaskHistory } from "../../store/timeline.js";
import { readDelegations } from "../delegations.js";
import { unresolvedEffects } from "../owed.js";
import type { Person, TimelineItem } from "./item.js";
import { readResult, withoutCredentials } from "./journal-items.js";

const effectStates = ({ journal }: TaskHistory) =>
  new Map(journal.map(({ slot, value }) => [slot, value as EffectState | undefined]));

/** The log has no entry for an effect that gave no result, or for a compensation that never began. */
export function unresolvedItems(task: TaskRecord, history: TaskHistory): TimelineItem[] {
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

export function logItems(history: TaskHistory, people: ReadonlyMap<string | undefined, Person>): TimelineItem[] {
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
    Object.assign(shown, { parts: artifact.parts, chunks: shown.chunks + countEvents(entry), until: at });
    artifacts.set(artifactId, { artifact, shown });
    return earlier ? [] : shown;
  });
}
