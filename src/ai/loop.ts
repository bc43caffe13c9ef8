import { AuthoringError } from "../agent/check.js";
import type { ResumableTask } from "../agent/task.js";

/** The data of the artifacts that `showTools` adds. `toolCallId` is the name of the step, effect or question. */
export type ToolEvent = { toolCallId: string; toolName: string } & (
  | { type: "tool-call"; input: unknown }
  | { type: "tool-result"; output: unknown }
  | { type: "tool-error"; errorText: string }
);

/** A tool call of a stored model response. */
export interface ToolCall {
  /** The name of its call on `task`. */
  name: string;
  toolName: string;
}

/** What the wrapped model and the wrapped tools of one loop share during one run. */
export class Loop {
  /** The ids of the provider-defined tools that are wrapped. Other wrapped tools are marked in `providerOptions`. */
  readonly providerTools = new Set<string>();
  /** Whether this is the conversation's own loop, which reads the inbox and is remembered. */
  readonly converses: boolean;
  /** An error that must end the loop, but which the SDK would give to the model as a tool's result. */
  mistake: AuthoringError | undefined;
  private readonly counts = new Map<string, number>();
  private readonly expected = new Map<string, ToolCall[]>();

  constructor(
    readonly task: ResumableTask,
    readonly options: { showTools?: boolean; name?: string },
  ) {
    this.converses = options.name === undefined;
  }

  /** Counts from 1 for each kind of call. */
  next(kind: "model" | "inbox" | "text" | "messages"): number {
    const count = (this.counts.get(kind) ?? 0) + 1;
    this.counts.set(kind, count);
    return count;
  }

  name(...words: (string | number)[]): string {
    return (this.converses ? words : [this.options.name, ...words]).join("-");
  }

  /** Names a response's tool calls by their position, since a model's own ids need not be unique. */
  expect(turn: number, calls: readonly { toolCallId: string; toolName: string }[]): void {
    for (const { toolCallId } of calls) this.expected.set(toolCallId, []);
    for (const [index, { toolCallId, toolName }] of calls.entries())
      this.expected.get(toolCallId)?.push({ name: this.name(toolName, turn, index + 1), toolName });
  }

  /** Returns the call that the SDK is about to execute. */
  take(toolCallId: string): ToolCall {
    const call = this.expected.get(toolCallId)?.shift();
    if (call) return call;
    this.mistake ??= new AuthoringError("A tool was called by a model whose calls are not stored. Wrap it in ai.model");
    throw this.mistake;
  }

  async show(event: ToolEvent): Promise<void> {
    const name = event.type === "tool-call" ? event.toolCallId : `${event.toolCallId}-result`;
    if (this.options.showTools) await this.task.artifact(name, event);
  }
}
