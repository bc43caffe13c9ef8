/** Derives a skill's input, which policy rules see as `args`. */
import type { HostedSkill } from "../agent/agent.js";
import { joinTextParts, type ValidationResult } from "../agent/input.js";
import { A2AError } from "../protocol/errors.js";
import type { Message } from "../protocol/types.js";
import { isObject } from "../protocol/values.js";

export function requireValidInput(skill: HostedSkill, checked: ValidationResult): unknown {
  if (checked.problem === undefined) return checked.value;
  const problem = `The input does not fit the skill ${skill.id}. ${checked.problem}`;
  throw new A2AError("INVALID_PARAMS", problem, { field: checked.field });
}

/** Returns the `args` for a follow-up message: the task's input with the answer merged in. */
export function withAnswer(input: unknown, message: Message): unknown {
  if (typeof input === "string") return joinTextParts(message);
  const data = message.parts.find((part) => part.data !== undefined)?.data;
  return isObject(input) && isObject(data) ? { ...input, ...data } : input;
}
