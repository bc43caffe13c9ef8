/** `task.tool`: calling a tool of an MCP server. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Delegated, Untrusted } from "./delegate.js";

export interface ToolOptions<Schema extends StandardSchemaV1> {
  /** One of the skill's `tools`: the server's name, a dot, and the tool's name. */
  tool: string;
  /** The tool's arguments, as JSON. They are what an approver sees and a policy judges. */
  args?: Record<string, unknown>;
  /** What the result must fit: its structured content, or else its text. */
  output: Schema;
  /** For a tool that is not `read`: names a business action, which happens only once in a tenant. */
  once?: string;
}

export interface ToolCalls {
  /**
   * Calls a tool and gives its checked result. A `read` tool is a step, and any other is an effect.
   * Throws `ToolError` when there is no usable result, and `EffectRefused` when an effect certainly did not happen.
   */
  tool<Schema extends StandardSchemaV1>(
    name: string,
    options: ToolOptions<Schema>,
  ): Promise<Delegated<StandardSchemaV1.InferOutput<Schema>>>;
}

export type ToolErrorCode = "TOOL_UNAVAILABLE" | "TOOL_FAILED" | "TIMED_OUT" | "TOO_LARGE" | "INVALID_OUTPUT";

/** A tool gave no usable result. A handler may catch this; if it does not, the caller sees the message. */
export class ToolError extends Error {
  override readonly name = "ToolError";
  readonly code: ToolErrorCode;
  readonly tool: string;
  /** Whether the tool changed something all the same. */
  readonly happened: boolean;
  /** What the tool said, or what was wrong with its result. The message holds none of the tool's words. */
  readonly detail: Untrusted | undefined;

  constructor(message: string, about: Pick<ToolError, "code" | "tool" | "happened" | "detail">) {
    super(message);
    this.code = about.code;
    this.tool = about.tool;
    this.happened = about.happened;
    this.detail = about.detail;
  }
}
