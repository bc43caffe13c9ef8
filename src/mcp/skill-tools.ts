import type { Tool } from "@modelcontextprotocol/server";
import type { HostedSkill } from "../agent/agent.js";
import { toJsonSchema } from "../agent/json-schema.js";
import { invalid } from "../protocol/errors.js";
import type { Json, JsonObject, Part } from "../protocol/types.js";

export type ToolArguments = Record<string, unknown>;

export interface SkillTool {
  tool: Tool;
  toPart(args: ToolArguments): Part;
}

/** The extra tool with which a client waits for, answers or cancels an unfinished task. */
export const TASK_TOOL = {
  name: "legate_task",
  title: "Follow a task",
  description:
    "For a task that another tool left unfinished. With taskId alone, waits for it and gives its result or its state. " +
    "With answer, answers the question that it asked. With cancel, cancels it. It cannot approve anything.",
  inputSchema: {
    type: "object",
    properties: {
      taskId: { type: "string" },
      answer: { description: "Text, or the JSON that the question asked for" },
      question: { type: "string", description: "The id of the question that answer answers, if it came with one" },
      cancel: { type: "boolean" },
    },
    required: ["taskId"],
    additionalProperties: false,
  },
} satisfies Tool;

export const toPart = (value: unknown): Part => (typeof value === "string" ? { text: value } : { data: value as Json });

function toToolSchema({ input }: HostedSkill): JsonObject | undefined {
  const schema = toJsonSchema("input", input);
  const wrapped = schema?.type !== "object";
  const adapted = (key: string, value: unknown) => {
    if (typeof value !== "string") return value;
    // Drop this keyword: it promises that a header is checked against the argument, which Legate does not do.
    if (key === "x-mcp-header") return undefined;
    return key === "$ref" && wrapped ? value.replace(/^#(?=$|\/(?!\$defs\/))/, "#/properties/input") : value;
  };
  return schema && JSON.parse(JSON.stringify(schema, adapted));
}

export function toSkillTool(skill: HostedSkill): SkillTool {
  const schema = toToolSchema(skill);
  const { id: name, name: title, description, effect } = skill;
  const annotations = { readOnlyHint: effect === "read", destructiveHint: effect === "destructive" };
  const skillTool = (inputSchema: JsonObject, toPart: SkillTool["toPart"]) => ({
    tool: { name, title, description, annotations, inputSchema: inputSchema as Tool["inputSchema"] },
    toPart,
  });
  if (schema?.type === "object") return skillTool(schema, toPart);

  // A tool's arguments are always an object, so any other input is wrapped as `{ input }`.
  const { $schema: _, $defs, ...inner } = schema ?? (skill.input ? {} : { type: "string" });
  const wrapper = { type: "object", properties: { input: inner }, required: ["input"], ...($defs && { $defs }) };
  return skillTool(wrapper, ({ input }) => {
    if (!skill.input && typeof input !== "string") throw invalid("input", "must be a string");
    if (input === undefined) throw invalid("input", "is required");
    // Send it as data where possible: in a text part, a string that is valid JSON would be parsed.
    return skill.input && skill.inputModes.includes("application/json") ? { data: input as Json } : toPart(input);
  });
}
