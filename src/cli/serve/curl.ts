import type { Agent, HostedSkill } from "../../agent/agent.js";
import { readInput } from "../../agent/input.js";
import type { Message, Part } from "../../protocol/types.js";
import { PROTOCOL_VERSION } from "../../protocol/versions.js";
import { shellWord, visibleJson } from "../output/text.js";

/** Run by the shell, so that each use of the line is a new message and not a retry of the first. */
const NEW_ID = `"$(node -p 'crypto.randomUUID()')"`;

/** A line for a POSIX shell that sends the agent a message. Where no valid input is known, it lists tasks. */
export async function curlLine(agent: Agent, { url, key }: { url: string; key: string }): Promise<string> {
  const curl = (path: string) =>
    `curl -sS ${shellWord(url + path)} -H ${shellWord(`Authorization: Bearer ${key}`)} -H 'A2A-Version: ${PROTOCOL_VERSION}'`;
  const message = await sampleMessage(agent);
  if (!message) return curl("/tasks");

  const body = visibleJson({ message });
  const idAt = body.indexOf('""') + 1;
  const data = shellWord(body.slice(0, idAt)) + NEW_ID + shellWord(body.slice(idAt));
  return `${curl("/message:send")} -H 'Content-Type: application/json' -d ${data}`;
}

/** The first of the skills' examples that fits its skill's input, or else a greeting for a skill that takes one. */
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
