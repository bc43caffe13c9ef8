/** The `legate/ai` entry point, which makes the Vercel AI SDK's tool loop durable. */
export type { LoopResult } from "./answer.js";
export { type DurableAI, type DurableOptions, durable } from "./durable.js";
export { type EffectToolDefinition, effectTool } from "./effect-tool.js";
export type { ToolEvent } from "./loop.js";
export type { ModelOptions } from "./model.js";
export type { EffectToolOptions, McpToolOptions, PeerToolOptions, StepToolOptions } from "./tools.js";
