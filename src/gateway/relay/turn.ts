/** One of the owner's messages as an effect: cleared by policy, begun, and judged by how the remote task came to rest. */
import { textOf } from "../../agent/input.js";
import { authorize, digestOf } from "../../engine/calls/authorization.js";
import type { EngineOptions } from "../../engine/context.js";
import { effectOf as reportedEffect } from "../../engine/delegation/verdicts.js";
import { moveEffect } from "../../engine/machine/effects.js";
import type { EffectState } from "../../engine/machine/slots.js";
import type { Run } from "../../engine/run/run.js";
import type { JsonObject, Message, TaskState } from "../../protocol/types.js";
import { hasLinks } from "./outgoing.js";

export const effectName = (turn: number): string => `message ${turn}`;

/** What policy is asked about. An approver sees all of it. */
const argsOf = (message: Message) => ({
  text: textOf(message),
  parts: message.parts,
  metadata: message.metadata ?? {},
});

export function effectOf(run: Pick<Run, "engine" | "task">, turn: number, startedAt: number): EffectState {
  const name = effectName(turn);
  return { name, key: digestOf(run, "effect", { effect: name, args: null }), status: "started", startedAt };
}

/** Resolves once policy lets this message reach the agent. */
export async function cleared(run: Run, turn: number, message: Message): Promise<EffectState> {
  const args = argsOf(message);
  const question = { action: "legate.effect", effect: run.task.effect, args };
  await authorize(run, { question, subject: { effect: effectName(turn), args } });
  if (run.task.restored)
    throw run.pause({ reason: "restored", problem: `The agent may have been sent ${effectName(turn)} already` });
  return effectOf(run, turn, run.engine.clock.now());
}

/** A first message that can leave at once, with no file to fetch and no word from policy, is begun as it is accepted. */
export const firstIntent: EngineOptions["intent"] = (engine, task, now, { skill, message }) => {
  const { id, effect, principal } = task;
  if (effect === "read" || hasLinks(message)) return undefined;
  const question = { action: "legate.effect", effect, args: argsOf(message), principal, skill, acts: true, task: id };
  if (!engine.gate.isSilent(question)) return undefined;
  return moveEffect(task, now, undefined, effectOf({ engine, task }, 1, task.updatedAt));
};

/** What a remote task that has ended says of its effect. One that failed or was canceled may have acted first. */
export function resultOf(state: TaskState, metadata: JsonObject | undefined): EffectState["status"] | undefined {
  const effect = state === "TASK_STATE_COMPLETED" ? "happened" : reportedEffect({ metadata });
  return effect === "unknown" ? undefined : effect;
}
