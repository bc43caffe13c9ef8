/** Implements `task.tool`. A read-only MCP tool is called as a step, and any other as an effect. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type EffectContext, EffectRefused } from "../../agent/effect.js";
import { ToolError, type ToolOptions } from "../../agent/tool.js";
import { Untrusted } from "../../agent/untrusted.js";
import { isObject } from "../../protocol/values.js";
import type { Slot } from "../../store/journal.js";
import { checkAnswer } from "../delegation/record.js";
import { type StepResult, slots } from "../machine/slots.js";
import type { McpTool, ToolFailure, ToolReply } from "../ports.js";
import type { Call } from "../run/call.js";
import type { Run } from "../run/run.js";
import { authorize } from "./authorization.js";
import { checkOnce } from "./check-once.js";
import { findEffect, storedEffect } from "./effect.js";
import { storedCall } from "./step.js";

type Options = ToolOptions<StandardSchemaV1>;

interface ToolUse {
  call: Call;
  tool: McpTool;
  onDenied: Options["onDenied"];
  /** What an approver sees, and what a replay must repeat. */
  request: { tool: string; args: Record<string, unknown> };
}

export async function tool(run: Run, call: Call, options: Options): Promise<unknown> {
  const { calls, engine, journal } = run;
  const { name } = call;
  const found = run.skill.tools?.includes(options?.tool) ? engine.tools.get(options.tool) : undefined;
  calls.declare("tool", name, found?.effect === "read" ? "step" : "effect");
  checkOptions(run, call.label, options, found);
  if (found.secret) run.secrets.add(found.secret);

  const slot = slots.step("tool", name);
  const use = {
    call,
    tool: found,
    onDenied: options.onDenied,
    request: { tool: options.tool, args: options.args ?? {} },
  };
  // The journal takes precedence: an operator may have changed the tool's effect class since the task began.
  const reads = journal.has(slot) || (found.effect === "read" && !journal.has(slots.effect(name)));
  const reply = await (reads ? callAsStep(run, slot, use) : callAsEffect(run, use, options.once));

  const failed = ({ code, problem, detail }: ToolFailure) =>
    new ToolError(`The tool ${options.tool} ${problem}`, {
      code,
      tool: options.tool,
      happened: !reads,
      detail: detail === undefined ? undefined : new Untrusted(detail, options.tool),
    });
  if (reply.failure) throw failed(reply.failure);
  const { parts } = reply;
  const checked = await checkOnce(run, { call, slot, source: parts }, () => checkAnswer(parts, options.output));
  if (checked.problem !== undefined)
    throw failed({
      code: "INVALID_OUTPUT",
      problem: "returned a result that does not match its output schema",
      detail: checked.problem,
    });
  return typeof checked.value === "string" ? new Untrusted(checked.value, options.tool) : checked.value;
}

function checkOptions(run: Run, call: string, options: Options, found: McpTool | undefined): asserts found is McpTool {
  const { tool, args = {}, output, once } = options ?? {};
  const must = (holds: boolean, advice: string) => {
    if (!holds) throw run.authoringError(`${call} ${advice}`);
  };
  must(typeof tool === "string", "needs { tool, args, output }");
  must(found !== undefined, "names a tool that the skill does not list. Add it to the skill's tools");
  must(isObject(args), "needs its args to be an object");
  must("~standard" in Object(output), "needs an output: a Standard Schema for the tool's result");
  must(
    once === undefined || (typeof once === "string" && once !== ""),
    "needs once to be a non-empty string that names the business action",
  );
}

const describeUse = ({ request }: ToolUse) => ({ action: "legate.tool", tool: request.tool, args: request.args });

async function callAsStep(run: Run, slot: Slot<StepResult>, use: ToolUse): Promise<ToolReply> {
  const { call, tool, onDenied } = use;
  const { args: request } = findEffect(run, call, use.request);
  const question = { ...describeUse({ ...use, request }), effect: "read" } as const;
  const subject = { effect: call.name, class: "read", args: request } as const;
  const { refused } = run.journal.has(slot) ? {} : await authorize(run, { call, question, subject, onDenied });
  return storedCall(run, call, slot, async () => {
    if (refused) throw new EffectRefused(refused.message, refused);
    const { signal } = run.cancellation;
    const reply = run.secrets.redactJson(await tool.call(request.args, { signal }));
    // An aborted call's failure must not be stored as the tool's result: the next run calls it again.
    signal.throwIfAborted();
    return reply;
  });
}

function callAsEffect(run: Run, use: ToolUse, once: string | undefined): Promise<ToolReply> {
  const { call, tool, request, onDenied } = use;
  async function attempt({ args }: ToolUse["request"], context: EffectContext): Promise<ToolReply> {
    const reply = run.secrets.redactJson(await tool.call(args, context));
    if (!reply.failure || reply.got === "success") return reply;
    const { problem, detail } = reply.failure;
    const message = `The tool ${request.tool} ${problem}`;
    // A tool can fail halfway, so its error proves that nothing happened only if it is configured as `atomic`.
    if (reply.got === "unsent" || (reply.got === "error" && tool.atomic)) throw new EffectRefused(message);
    throw new Error(detail === undefined ? message : `${message}: ${detail}`);
  }
  const options = { args: request, run: attempt, idempotent: tool.idempotent, once, onDenied };
  return storedEffect(run, call, { class: tool.effect, about: describeUse(use) }, options);
}
