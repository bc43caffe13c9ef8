/** Works out what an ended task still needs from an operator. */
import type { Evidence } from "../agent/effect.js";
import { finalEvidence } from "../engine/wire-task.js";
import type { Settlement, TaskRecord } from "../store/task-record.js";
import type { TaskHistory } from "../store/timeline.js";

/** Returns the final evidence of each effect that is unknown, or that has a compensation which did not succeed. */
export function unresolvedEffects(task: TaskRecord, { log }: TaskHistory, settlement?: Settlement): Evidence[] {
  if (!task.outcome) return [];
  const latest = new Map<string, Evidence>();
  for (const item of log)
    if ("entry" in item && "evidence" in item.entry) latest.set(item.entry.evidence.name, item.entry.evidence);
  return [...latest.values()]
    .map((evidence) => finalEvidence(evidence, task, settlement))
    .filter(({ status, compensation = "done" }) => status === "unknown" || compensation !== "done");
}

/** The unresolved effects that no operator has settled or compensated since, and that no retry has taken over. */
export function findOwed(task: TaskRecord, history: TaskHistory, uncompensated: boolean): Evidence[] {
  const [settlement] = history.log.flatMap((item) =>
    "entry" in item && "settlement" in item.entry ? item.entry.settlement : [],
  );
  return unresolvedEffects(task, history, settlement).filter(({ status }) => status === "unknown" || uncompensated);
}
