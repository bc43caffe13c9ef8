/** Tools whose `execute` is a named call on `task`. The SDK gives whatever one throws to the model, as its result. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { FlexibleSchema, Tool, ToolExecutionOptions } from "ai";
import { z } from "zod";
import { CallError } from "../agent/call-error.js";
import type { StepOptions } from "../agent/call-options.js";
import { AuthoringError, checkOptionNames } from "../agent/check.js";
import type { DelegateOptions } from "../agent/delegate.js";
import { type EffectOptions, EffectRefused } from "../agent/effect.js";
import { quote } from "../agent/untrusted.js";
import type { Loop, ToolCall } from "./loop.js";
import { traceTool } from "./spans.js";
import { marked } from "./tool-marks.js";

export type StepToolOptions = StepOptions;

/** The options of `task.effect`, with `once` as a function of the tool's input. */
export interface EffectToolOptions<Input, Output> extends Omit<EffectOptions<Input, Output>, "args" | "run" | "once"> {
  once?(input: Input): string;
}

export interface McpToolOptions<Input> {
  /** What the model is told about the tool. Its server's own description is not trusted. */
  description: string;
  inputSchema: FlexibleSchema<Input>;
  /** Validates the tool's result. By default the model gets any result, quoted as untrusted data. */
  output?: StandardSchemaV1;
  once?(input: Input): string;
}

export interface PeerToolOptions<Input> extends Omit<DelegateOptions<StandardSchemaV1>, "peer" | "input" | "output"> {
  /** What the model is told about the peer. */
  description: string;
  /** The data that the peer's skill takes. Without it, the model writes a message, which is sent as text. */
  inputSchema?: FlexibleSchema<Input>;
  /** Validates the peer's answer. By default the model gets any answer, quoted as untrusted data. */
  output?: StandardSchemaV1;
}

const ANYTHING = z.unknown();
const MESSAGE = z.object({ message: z.string() });
const QUESTION = z.object({ question: z.string() });

export function asStep<T extends Tool>(loop: Loop, tool: T, options?: StepToolOptions): T {
  if (!tool.execute) return marked(loop, tool);
  const step = withExecute(loop, tool, (call, input, context) =>
    loop.task.step(call.name, ({ signal }) => execute(tool, call, input, { ...context, abortSignal: signal }), options),
  );
  return { ...tool, ...step };
}

export function asEffect<Input, Output>(
  loop: Loop,
  tool: Tool<Input, Output>,
  { once, ...options }: EffectToolOptions<Input, Output> = {},
): Tool<Input, Output> {
  if (!tool.execute) throw new AuthoringError("ai.effect needs a tool that has execute");
  checkOnce("ai.effect", once);
  return withExecute(loop, tool, (call, args: Input, context) =>
    loop.task.effect(call.name, {
      onDenied: "throw",
      ...options,
      args,
      once: once?.(args),
      run: (args, { key, signal }) => execute<Output>(tool, call, args, { ...context, key, abortSignal: signal }),
    }),
  );
}

export function mcpTool<Input extends Record<string, unknown>>(
  loop: Loop,
  tool: string,
  options: McpToolOptions<Input>,
): Tool<Input, unknown> {
  checkOptionNames("ai.tool", options, ["description", "inputSchema", "output", "once"]);
  const { description, inputSchema, output = ANYTHING, once } = options;
  checkOnce("ai.tool", once);
  return withExecute(loop, { description, inputSchema, toModelOutput: quoted }, ({ name }, args: Input) =>
    loop.task.tool(name, { tool, args, output, once: once?.(args), onDenied: "throw" }).catch(withDetail),
  );
}

export function peerTool<Input>(loop: Loop, peer: string, options: PeerToolOptions<Input>): Tool<Input, unknown> {
  const { description, inputSchema, output = ANYTHING, ...rest } = options;
  const tool: Tool = { description, inputSchema: inputSchema ?? MESSAGE, toModelOutput: quoted };
  return withExecute(loop, tool, ({ name }, given) => {
    const input = inputSchema ? given : MESSAGE.parse(given).message;
    return loop.task.delegate(name, { onDenied: "throw", ...rest, peer, input, output }).catch(withDetail);
  });
}

export function askTool(loop: Loop, options: { description?: string; timeout?: number } = {}) {
  const { description = "Ask the user a question, and wait for the answer", ...rest } = options;
  return withExecute(loop, { description, inputSchema: QUESTION }, ({ name }, { question }: z.infer<typeof QUESTION>) =>
    loop.task.ask(name, question, rest),
  );
}

/** Replaces a tool's `execute` with a call on `task`, which the model's stored response names. */
function withExecute<Input, Output>(
  loop: Loop,
  tool: Tool,
  perform: (call: ToolCall, input: Input, context: ToolExecutionOptions) => Promise<Output>,
): Tool<Input, Output> {
  async function durableExecute(input: Input, context: ToolExecutionOptions) {
    const call = loop.take(context.toolCallId);
    const about = { toolCallId: call.name, toolName: call.toolName };
    await loop.show({ type: "tool-call", ...about, input });
    const output = await perform(call, input, context).catch(async (error) => {
      await loop.show({ type: "tool-error", ...about, errorText: textForCaller(error) });
      throw error;
    });
    await loop.show({ type: "tool-result", ...about, output });
    return output;
  }
  // The SDK's type has a condition on `Output`, which TypeScript cannot resolve for a type parameter.
  return { ...marked(loop, tool), execute: durableExecute } as unknown as Tool<Input, Output>;
}

/** Runs the author's own `execute`. Of one that yields preliminary results, the last counts. */
function execute<Output>(
  tool: Tool,
  call: ToolCall,
  input: unknown,
  context: ToolExecutionOptions & { key?: string },
): Promise<Output> {
  return traceTool(call, async () => {
    let result = await tool.execute?.(input, context);
    if (Symbol.asyncIterator in Object(result)) for await (const item of result) result = item;
    return result;
  });
}

function checkOnce(call: string, once: unknown): void {
  if (once !== undefined && typeof once !== "function")
    throw new AuthoringError(`The once of ${call} must be a function that makes a key from the tool's input`);
}

const quoted = ({ output }: { output: unknown }) => ({ type: "text" as const, value: quote(output) });

/** Adds what the peer or tool said, quoted, so that the model can correct its call. */
function withDetail(error: unknown): never {
  if (!(error instanceof CallError && error.detail)) throw error;
  throw new Error(`${error.message}: ${error.detail}`, { cause: error });
}

/** Only errors that are written for callers keep their text. */
function textForCaller(error: Error): string {
  const written = [error, error.cause].find((each) => each instanceof EffectRefused || each instanceof CallError);
  return written?.message ?? "The tool failed";
}
