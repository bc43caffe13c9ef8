import type { LanguageModel, ModelMessage, Tool } from "ai";
import { checkOptionNames } from "../agent/check.js";
import type { ReadTask, ResumableTask } from "../agent/task.js";
import { answer, type LoopResult } from "./answer.js";
import { FollowUps } from "./follow-ups.js";
import { Loop } from "./loop.js";
import { durableModel, type ModelOptions } from "./model.js";
import * as tools from "./tools.js";
import { readConversation } from "./transcript.js";

export interface DurableOptions {
  /** Shows the caller each tool call and its result, as data artifacts. Off by default, since results may be private. */
  showTools?: boolean;
  /**
   * For a second loop in the same task, such as a classifier. The name prefixes the names of its calls. A named loop does
   * not read the inbox, and later turns of the conversation do not see it.
   */
  name?: string;
}

/** Wraps the parts of one AI SDK loop, so that a replay of the handler repeats none of its work. */
export interface DurableAI {
  /** Stores each call of the model, retries passing failures such as a 429, and spends the tokens used. */
  model(model: LanguageModel, options?: ModelOptions): Exclude<LanguageModel, string>;
  /** The conversation's earlier turns with their tool calls, and then this task's message with its files. */
  messages(options?: { last?: number }): Promise<ModelMessage[]>;
  /** Runs a tool that changes nothing as a `task.step`. A tool without `execute` must be wrapped in this too. */
  step<T extends Tool>(tool: T, options?: tools.StepToolOptions): T;
  /** Runs a tool as a `task.effect` whose `args` are its input. The model is told of a denial or any other refusal. */
  effect<Input, Output>(
    tool: Tool<Input, Output>,
    options?: tools.EffectToolOptions<NoInfer<Input>, NoInfer<Output>>,
  ): Tool<Input, Output>;
  /** Gives the model one of the skill's MCP `tools`, which it calls through `task.tool`. */
  tool<Input extends Record<string, unknown>>(name: string, options: tools.McpToolOptions<Input>): Tool<Input, unknown>;
  /** Gives the model one of the skill's `peers`, which it calls through `task.delegate`. */
  delegate<Input = { message: string }>(peer: string, options: tools.PeerToolOptions<Input>): Tool<Input, unknown>;
  /** A tool with which the model asks the task's owner a question, through `task.ask`. */
  ask(options?: { description?: string; timeout?: number }): Tool<{ question: string }, string>;
  /**
   * Runs the loop to its end, and returns what the handler should return. A streamed answer goes to the caller as it
   * arrives, so nothing is returned. Otherwise the final text is. Throws if a model call failed or was cut short.
   */
  answer(result: LoopResult | PromiseLike<LoopResult>): Promise<string | undefined>;
}

/** Makes one loop of `generateText`, `streamText` or `ToolLoopAgent` durable. Call it inside the handler. */
export function durable(task: ReadTask | ResumableTask, options: DurableOptions = {}): DurableAI {
  checkOptionNames("durable", options, ["showTools", "name"]);
  // The engine refuses an effect in a read skill, and says what to change.
  const loop = new Loop(task as ResumableTask, options);
  const followUps = new FollowUps(loop);
  return {
    model: (model, options) => durableModel(loop, followUps, model, options),
    messages: (options) => readConversation(task, options),
    step: (tool, options) => tools.asStep(loop, tool, options),
    effect: (tool, options) => tools.asEffect(loop, tool, options),
    tool: (name, options) => tools.mcpTool(loop, name, options),
    delegate: (peer, options) => tools.peerTool(loop, peer, options),
    ask: (options) => tools.askTool(loop, options),
    answer: async (result) => answer(loop, await result),
  };
}
