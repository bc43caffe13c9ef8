/** Validates an agent's definition at run time, because agent files are loaded without type checking. */
import { EFFECT_CLASSES } from "./effect.js";
import type { Skill } from "./skill.js";

/** A mistake in an agent's own code. The message says how to fix it, and contains none of the task's data. */
export class AuthoringError extends Error {
  override readonly name = "AuthoringError";
  readonly code = "AUTHORING_ERROR";
}

/** Completes a sentence about a call, if `options` has a key that is not `known`. */
export function describeUnknownOption(options: object, known: readonly string[], prefix = ""): string | undefined {
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return undefined;
  return `has an unknown option "${prefix}${unknown.slice(0, 60)}". Use any of: ${known.join(", ")}`;
}

export function checkOptionNames(call: string, options: object, known: readonly string[]): void {
  const problem = describeUnknownOption(options, known);
  if (problem) throw new AuthoringError(`${call} ${problem}`);
}

const AGENT_KEYS =
  "name description version skills route defaultSkill conversation provider documentationUrl iconUrl extensions major";
const SKILL_KEYS = `description name tags examples scopes inputModes outputModes timeout effect resumable deduplicate
  peers tools inbox anonymous private input output authorize run reply id replayable`;

/** The characters that RFC 6749, section 3.3, allows. Scopes are sent inside quotes in `WWW-Authenticate`. */
const SCOPE = /^[\x21\x23-\x5b\x5d-\x7e]+$/;

interface UncheckedConversation {
  answersByContext?: unknown;
  whenBusy?: string | undefined;
}

interface UncheckedDefinition {
  name: string;
  description: string;
  version: string;
  skills: Record<string, Skill>;
  defaultSkill?: string;
  conversation?: UncheckedConversation | undefined;
}

export function checkDefinition(definition: UncheckedDefinition): void {
  const must = createAssertion("The agent");
  must(isText(definition?.name), "needs a name");
  checkKeys(definition, AGENT_KEYS, must);
  must(isText(definition.description), "needs a description");
  must(/^\d{1,9}(\.|$)/.test(definition.version) && isText(definition.version), 'needs a version such as "1.0.0"');
  const ids = Object.keys(definition.skills ?? {});
  must(ids.length > 0, "needs at least one skill");
  const { defaultSkill } = definition;
  must(
    defaultSkill === undefined || ids.includes(defaultSkill),
    `has no skill "${defaultSkill}" to be its defaultSkill`,
  );
  checkConversation(definition.conversation ?? {});
  for (const [id, skill] of Object.entries(definition.skills)) checkSkill(id, skill);
}

function checkConversation(options: UncheckedConversation): void {
  const must = createAssertion("The agent's conversation");
  must(typeof options === "object", "must be an object, such as { answersByContext: true }");
  checkKeys(options, "answersByContext whenBusy", must);
  const { whenBusy = "concurrent" } = options;
  must(["concurrent", "queue", "reject"].includes(whenBusy), "needs whenBusy to be concurrent, queue or reject");
  must(typeof (options.answersByContext ?? false) === "boolean", "needs answersByContext to be true or false");
}

function checkSkill(id: string, skill: Skill): void {
  const must = createAssertion(`Skill "${id}"`);
  must(/^[\w.:-]{1,128}$/.test(id), "needs an id of letters, digits and _ . : -");
  must(isText(skill?.description), "needs a description");
  checkKeys(skill, SKILL_KEYS, must);
  must(EFFECT_CLASSES.includes(skill.effect), `needs an effect, one of: ${EFFECT_CLASSES.join(", ")}`);
  must((typeof skill.run === "function") !== (typeof skill.reply === "function"), "needs either run or reply");
  must(!skill.reply || skill.effect === "read", 'can use reply only with effect: "read"; write run instead');
  must(skill.deduplicate !== false || skill.effect === "read", 'can set deduplicate: false only with effect: "read"');
  must(skill.timeout === undefined || skill.timeout > 0, "needs a timeout in milliseconds, above zero");
  must(!("authorize" in skill) || typeof skill.authorize === "function", "needs authorize to be a function");
  for (const key of ["input", "output"] as const) {
    must(!skill[key] || "~standard" in skill[key], `needs its ${key} to be a Standard Schema, such as a zod schema`);
  }
  for (const key of ["scopes", "peers", "tools", "tags", "examples", "inputModes", "outputModes"] as const) {
    const list = skill[key] ?? [];
    must(Array.isArray(list) && list.every(isText), `needs its ${key} to be a list of strings`);
  }
  const replays = skill.run !== undefined && (skill.effect === "read" || skill.resumable === true);
  for (const key of ["peers", "tools"] as const) {
    must(!skill[key]?.length || replays, `can have ${key} only with run, and with effect: "read" or resumable: true`);
  }
  must(!skill.inbox || replays, 'can have an inbox only with run, and with effect: "read" or resumable: true');
  for (const key of ["inbox", "anonymous", "private"] as const) {
    must(typeof (skill[key] ?? false) === "boolean", `needs ${key} to be true or false`);
  }
  must(!skill.anonymous || !skill.scopes?.length, "cannot both need scopes and be open to anonymous callers");
  for (const scope of skill.scopes ?? []) must(SCOPE.test(scope), `has a scope with a space or a quote: ${scope}`);
}

/** Rejects unknown keys, since a misspelled `scopes` or `authorize` would leave the skill unprotected. */
function checkKeys(object: object, known: string, must: ReturnType<typeof createAssertion>): void {
  const names = known.split(/\s+/);
  for (const key of Object.keys(object)) must(names.includes(key), `has an unknown key "${key}"`);
}

const isText = (value: unknown) => typeof value === "string" && value !== "" && !value.includes("\0");

const createAssertion = (subject: string) => (holds: boolean, advice: string) => {
  if (!holds) throw new AuthoringError(`${subject} ${advice}`);
};
