/** The types of `task.tool`, which calls a tool of an MCP server. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { CallError } from "./call-error.js";
import type { Delegated } from "./delegate.js";

export interface ToolOptions<Schema extends StandardSchemaV1> {
  /** One of the skill's `tools`: the server's name, a dot, and the tool's name. */
  tool: string;
  /** The tool's arguments, as JSON. Approvers see them, and policy rules can test them. */
  args?: Record<string, unknown>;
  /**
   * Validates the result's structured content, or else its text. An integer too large for a double arrives as a string
   * if the tool also sends its JSON as text. Otherwise the MCP SDK rounds it.
   */
  output: Schema;
  /** For a tool that is not `read`: a key for a business action, which happens only once within a tenant. */
  once?: string;
  /** With `"throw"`, a denial throws `EffectRefused` with the code `DENIED`, instead of ending the task. */
  onDenied?: "throw";
}

export interface ToolCalls {
  /**
   * Calls a tool and returns its validated result. A `read` tool runs as a step, and any other as an effect. Throws
   * `ToolError` if there is no usable result, or `EffectRefused` if an effect certainly did not happen.
   */
  tool<Schema extends StandardSchemaV1>(
    name: string,
    options: ToolOptions<Schema>,
  ): Promise<Delegated<StandardSchemaV1.InferOutput<Schema>>>;
}

/**
 * `TOOL_UNAVAILABLE`: the call was not delivered, or the server died. `TOOL_FAILED`: the tool reported an error or
 * asked for more input. A tool that is not `read` throws only `TOO_LARGE` or `INVALID_OUTPUT`, after its effect has
 * happened.
 */
export type ToolErrorCode = "TOOL_UNAVAILABLE" | "TOOL_FAILED" | "TIMED_OUT" | "TOO_LARGE" | "INVALID_OUTPUT";

/** Thrown by `task.tool` when the tool returns no usable result. */
export class ToolError extends CallError<ToolErrorCode> {
  override readonly name = "ToolError";
  readonly tool: string;

  constructor(message: string, about: Pick<ToolError, "code" | "tool" | "happened" | "detail">) {
    super(message, about);
    this.tool = about.tool;
  }
}
