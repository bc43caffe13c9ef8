/** The `legate` entry point, for writing agents. */
export type { Artifact, Json, JsonObject, Message, Part, Task, TaskState, TaskStatus } from "../protocol/types.js";
export { type Agent, type AgentDefinition, agent, type ConversationOptions } from "./agent.js";
export type { LimitOptions, MapOptions, RetryOptions, Spending, StepOptions } from "./call-options.js";
export type { Caller } from "./caller.js";
export { AuthoringError } from "./check.js";
export {
  type Delegated,
  type DelegateOptions,
  DelegationError,
  type DelegationErrorCode,
} from "./delegate.js";
export {
  type EffectClass,
  type EffectContext,
  type EffectOptions,
  EffectRefused,
  type Evidence,
  type Outcome,
} from "./effect.js";
export { FileRefused } from "./file-refused.js";
export { type Skill, type SkillDefinition, skill } from "./skill.js";
export {
  type ArtifactOptions,
  type AtMostOnceTask,
  type BaseTask,
  type Callback,
  CallbackTimeout,
  type Conversation,
  type ConversationState,
  type CredentialRequest,
  type HistoryOptions,
  parts,
  type RaceResult,
  type ReadTask,
  type RequestContext,
  type ResumableTask,
  type StreamContext,
  type TaskFile,
  WaitTimeout,
} from "./task.js";
export { ToolError, type ToolErrorCode, type ToolOptions } from "./tool.js";
export { quote, Untrusted, untrusted } from "./untrusted.js";
