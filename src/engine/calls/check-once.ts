import { hash } from "node:crypto";
import type { ValidationResult } from "../../agent/input.js";
import { slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import { diverged } from "../run/divergence.js";
import { never } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { readValidated, toStoredOutput } from "../values/validated.js";

/**
 * Validates a value from outside: an answer, a callback's body, or another system's result. The outcome is stored, so
 * that a replay gets the same one even if the schema would now decide otherwise.
 * Call it when the slot's entry has been released from the queue.
 */
export async function checkOnce(
  run: Run,
  { call, slot, source }: { call: Pick<Call, "label">; slot: string; source: unknown },
  parse: () => ValidationResult | Promise<ValidationResult>,
): Promise<ValidationResult> {
  const of = hash("sha256", JSON.stringify(source) ?? "", "base64url").slice(0, 22);
  const stored = run.journal.get(slots.check(slot))?.value;
  if (stored?.of === of) {
    if (stored.problem !== undefined) return { problem: stored.problem, field: "" };
    const checked = await run.hold(() => readValidated(stored, parse));
    if (checked.problem === undefined) return checked;
    run.pause(diverged(call.label, `The schema of ${call.label} no longer returns what it did for this task`));
    return never();
  }
  const checked = await run.hold(parse);
  const kept = checked.problem === undefined ? toStoredOutput(checked.value) : undefined;
  run.journal.putInBackground(
    slots.check(slot),
    kept ? { of, ...kept.stored } : { of, problem: checked.problem as string },
  );
  return kept ?? checked;
}
