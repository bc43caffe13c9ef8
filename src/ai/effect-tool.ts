import type { FlexibleSchema, Tool } from "ai";
import { AuthoringError } from "../agent/check.js";

export interface EffectToolDefinition<Input, Output> {
  description: string;
  inputSchema: FlexibleSchema<Input>;
  /** Pass `key` to the other system as the idempotency key. */
  execute(input: Input, context: { key: string; abortSignal: AbortSignal }): Output | Promise<Output>;
}

/** Like the SDK's `tool`, for one that goes in `ai.effect`: its `execute` is typed with the effect's `key`. */
export function effectTool<Input, Output>(definition: EffectToolDefinition<Input, Output>): Tool<Input, Output> {
  const execute = (input: Input, context: { key?: string; abortSignal: AbortSignal }) => {
    const { key } = context;
    if (key === undefined) throw new AuthoringError("A tool made by effectTool must be wrapped in ai.effect");
    return definition.execute(input, { ...context, key });
  };
  // The SDK's type has a condition on `Output`, which TypeScript cannot resolve for a type parameter.
  return { ...definition, execute } as unknown as Tool<Input, Output>;
}
