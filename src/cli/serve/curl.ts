import type { Agent, HostedSkill } from "../../agent/agent.js";
import { readInput } from "../../agent/input.js";
import type { Message, Part } from "../../protocol/types.js";
import { PROTOCOL_VERSION } from "../../protocol/versions.js";
import { quoteForShell, toSafeJson } from "../output/text.js";

/** The shell evaluates this, so each run of the command sends a new message id rather than a duplicate. */
const NEW_ID = `"$(node -p 'crypto.randomUUID()')"`;

/** Returns a sample curl command that sends the agent a message, or lists tasks if no valid input is known. */
export async function curlLine(agent: Agent, { url, key }: { url: string; key: string }): Promise<string> {
  const curl = (path: string) =>
    `curl -sS ${quoteForShell(url + path)} -H ${quoteForShell(`Authorization: Bearer ${key}`)} -H 'A2A-Version: ${PROTOCOL_VERSION}'`;
  const message = await sampleMessage(agent);
  if (!message) return curl("/tasks");

  const body = toSafeJson({ message });
  const idAt = body.indexOf('""') + 1;
  const data = quoteForShell(body.slice(0, idAt)) + NEW_ID + quoteForShell(body.slice(idAt));
  return `${curl("/message:send")} -H 'Content-Type: application/json' -d ${data}`;
}

/** Returns the first skill example that is valid input, or else "Hello" for a skill that accepts it. */
async function sampleMessage(agent: Agent): Promise<Message | undefined> {
  const skills = Object.values(agent.skills);
  const examples = skills.flatMap((skill) => (skill.examples ?? []).map((text) => ({ skill, text })));
  for (const { skill, text } of [...examples, ...skills.map((skill) => ({ skill, text: "Hello" }))]) {
    const message: Message = { messageId: "", role: "ROLE_USER", parts: [partFor(skill, text)] };
    if (skills.length > 1) message.metadata = { skillId: skill.id };
    if ((await readInput(message, skill.input)).problem === undefined) return message;
  }
  return undefined;
}

function partFor(skill: HostedSkill, text: string): Part {
  try {
    return skill.input && skill.inputModes.includes("application/json") ? { data: JSON.parse(text) } : { text };
  } catch {
    return { text };
  }
}
