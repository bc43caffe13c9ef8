/** Treats each forwarded message as an effect, which policy authorizes and the remote task's final state settles. */
import { joinTextParts } from "../../agent/input.js";
import { effectDigest } from "../../engine/calls/approval.js";
import { authorize } from "../../engine/calls/authorization.js";
import { reportedEffect } from "../../engine/delegation/conclusions.js";
import { recordEffectState } from "../../engine/machine/effects.js";
import type { EffectState } from "../../engine/machine/slots.js";
import type { EngineOptions } from "../../engine/options.js";
import type { Run } from "../../engine/run/run.js";
import type { JsonObject, Message, TaskState } from "../../protocol/types.js";
import { hasFileUrls } from "./outgoing.js";

export const effectName = (turn: number): string => `message ${turn}`;

/** The arguments that policy evaluates. An approver sees all of them. */
const toArgs = (message: Message) => ({
  text: joinTextParts(message),
  parts: message.parts,
  metadata: message.metadata ?? {},
});

export function messageEffect(run: Pick<Run, "engine" | "task">, turn: number, startedAt: number): EffectState {
  const name = effectName(turn);
  return { name, key: effectDigest(run, "effect", { effect: name, args: null }), status: "started", startedAt };
}

/** Resolves once policy allows the message, which may take an approval. Returns the effect to start. */
export async function authorizeMessage(run: Run, turn: number, message: Message): Promise<EffectState> {
  const args = toArgs(message);
  const question = { action: "legate.effect", effect: run.task.effect, args };
  await authorize(run, { question, subject: { effect: effectName(turn), args } });
  if (run.task.restored)
    throw run.pause({ reason: "restored", problem: `The agent may have been sent ${effectName(turn)} already` });
  return messageEffect(run, turn, run.engine.clock.now());
}

/** Starts the first message's effect in the accepting commit, if it has no file to fetch and needs no policy record. */
export const firstIntent: EngineOptions["intent"] = (engine, task, now, { skill, message }) => {
  const { id, effect, principal } = task;
  if (effect === "read" || hasFileUrls(message)) return undefined;
  const question = { action: "legate.effect", effect, args: toArgs(message), principal, skill, acts: true, task: id };
  if (!engine.gate.allowsWithoutRecord(question)) return undefined;
  return recordEffectState(task, now, undefined, messageEffect({ engine, task }, 1, task.updatedAt));
};

/** The result of the effect, given the remote task's end. Undefined if a failed or canceled task may have acted. */
export function effectResult(state: TaskState, metadata: JsonObject | undefined): EffectState["status"] | undefined {
  const effect = state === "TASK_STATE_COMPLETED" ? "happened" : reportedEffect({ metadata });
  return effect === "unknown" ? undefined : effect;
}
