/**
 * Finds tools that a replay would run again. The SDK shows a model only each tool's description, so a wrapped tool carries
 * a mark in its `providerOptions`, which is removed before the provider sees it.
 */
import type { Tool } from "ai";
import { AuthoringError } from "../agent/check.js";
import type { Loop } from "./loop.js";
import type { CallOptions } from "./sdk.js";

type Described = CallOptions["tools"];

const unwrapped = (name: string) =>
  new AuthoringError(
    `The tool "${name}" is not wrapped, so a replay would run it again. Wrap it in ai.effect if it changes anything, and otherwise in ai.step`,
  );

export function marked<T extends Tool>(loop: Loop, tool: T): T {
  if (tool.needsApproval)
    throw new AuthoringError("A durable tool cannot have needsApproval. Wrap it in ai.effect, and add a policy rule");
  if (tool.type === "provider") loop.providerTools.add(tool.id);
  return { ...tool, providerOptions: { ...tool.providerOptions, legate: {} } };
}

/** Throws if a function tool has no mark. */
export const withoutMarks = (tools: Described): Described =>
  tools?.map((tool) => {
    if (tool.type !== "function") return tool;
    const { legate: mark, ...others } = tool.providerOptions ?? {};
    if (!mark) throw unwrapped(tool.name);
    return { ...tool, providerOptions: Object.keys(others).length > 0 ? others : undefined };
  });

/** A provider-defined tool needs wrapping only if it runs here, which is known once the model calls it. */
export function checkWrapped(loop: Loop, tools: Described, calls: readonly { toolName: string }[]): void {
  for (const tool of tools ?? []) {
    if (tool.type !== "provider" || loop.providerTools.has(tool.id)) continue;
    if (calls.some(({ toolName }) => toolName === tool.name)) throw unwrapped(tool.name);
  }
}
