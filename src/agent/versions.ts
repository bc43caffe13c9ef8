/** Chooses which of an agent's served versions runs a task. */
import type { Agent, HostedSkill } from "./agent.js";
import { AuthoringError } from "./check.js";

export interface TaskOrigin {
  major: number;
  startedOn?: string | undefined;
  skill: string;
}

export const allVersions = (agent: Agent): readonly Agent[] => [agent, ...(agent.previous ?? [])];

/** Returns the skill from the version that started the task, or else from the first with the same major version. */
export function skillToRun(agent: Agent, { major, startedOn, skill }: TaskOrigin): HostedSkill | undefined {
  const fits = (version: Agent) => version.major === major && version.skills[skill]?.run !== undefined;
  // A task with no `startedOn` predates that field, so an earlier version is preferred.
  const original = agent.previous?.find(
    (version) => fits(version) && (startedOn ?? version.version) === version.version,
  );
  return (original ?? (fits(agent) ? agent : agent.previous?.find(fits)))?.skills[skill];
}

/** Returns the skill whose rules apply to a task: the one that would run it, or else the current one with its id. */
export function skillForTask(agent: Agent, task: TaskOrigin): HostedSkill | undefined {
  return skillToRun(agent, task) ?? agent.skills[task.skill];
}

/** The skills of every served version, starting with the current version's. Ids may repeat. */
export const allSkills = (agent: Agent): HostedSkill[] =>
  allVersions(agent).flatMap(({ skills }) => Object.values(skills));

/** Maps each id to its current skill or, if the current version has dropped it, to the first earlier version's. */
export function skillsById(agent: Agent): Map<string, HostedSkill> {
  const skills = new Map<string, HostedSkill>();
  for (const skill of allSkills(agent)) if (!skills.has(skill.id)) skills.set(skill.id, skill);
  return skills;
}

/** Attaches to each agent the versions in `previous` that have its name. Throws if they cannot be served together. */
export function withPrevious(agents: readonly Agent[], previous: readonly Agent[] = []): Agent[] {
  if (!Array.isArray(previous) || !previous.every((version) => typeof version?.major === "number"))
    throw new AuthoringError("previous must be a list of agents, each as agent({ ... }) returns it");
  const names = agents.map(({ name }) => name);
  const unmatched = previous.find(({ name }) => !names.includes(name));
  if (unmatched) {
    throw new AuthoringError(
      `The previous version ${unmatched.version} is named "${unmatched.name}", and no agent of that name is served. Tasks are stored under their agent's name, so every version must keep it`,
    );
  }
  return agents.map((agent) => {
    const own = previous.filter(({ name }) => name === agent.name);
    return own.length === 0 ? agent : checkVersions({ ...agent, previous: own });
  });
}

function checkVersions(agent: Agent): Agent {
  const seen = new Set<string>();
  for (const { version, upstream } of allVersions(agent)) {
    if (seen.has(version))
      throw new AuthoringError(
        `Version ${version} of "${agent.name}" is given twice. Raise the version of the new code, so that its tasks can be told apart`,
      );
    if (Boolean(upstream) !== Boolean(agent.upstream))
      throw new AuthoringError(
        `Only one of versions ${version} and ${agent.version} of "${agent.name}" hosts an executor, so they cannot share a process. Serve them on separate nodes`,
      );
    seen.add(version);
  }
  return agent;
}
