/** One of the owner's messages as an effect: cleared by policy, begun, and judged by how the remote task came to rest. */
import { textOf } from "../../agent/input.js";
import { clearance, digestOf } from "../../engine/calls/clearance.js";
import { judged } from "../../engine/calls/effect.js";
import { conclusionOf } from "../../engine/delegation/verdicts.js";
import type { EffectState } from "../../engine/machine/effects.js";
import type { Run } from "../../engine/run/run.js";
import type { JsonObject, Message, TaskState } from "../../protocol/types.js";

export const effectName = (turn: number): string => `message ${turn}`;

/** Resolves once policy lets this message reach the agent. An approver sees all of it. */
export async function cleared(run: Run, turn: number, message: Message): Promise<EffectState> {
  const name = effectName(turn);
  const args = { text: textOf(message), parts: message.parts, metadata: message.metadata ?? {} };
  const verdict = await judged(run, { action: "legate.effect", effect: run.task.effect, args });
  await clearance(run, verdict, { effect: name, args });
  return {
    name,
    key: digestOf(run, "effect", { effect: name, args: null }),
    status: "started",
    startedAt: run.engine.clock.now(),
  };
}

/** What a remote task that has ended says of its effect. One that failed or was canceled may have acted first. */
export function resultOf(state: TaskState, metadata: JsonObject | undefined): EffectState["status"] | undefined {
  const { effect } = conclusionOf({ id: "", contextId: "", status: { state }, metadata });
  return effect === "unknown" ? undefined : effect;
}
