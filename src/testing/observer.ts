import type { Agent, HostedSkill } from "../agent/agent.js";
import type { EffectOptions } from "../agent/effect.js";
import type { ResumableTask } from "../agent/task.js";

const NAMED = new Set(["step", "stream", "ask", "sleep", "callback", "credential", "effect", "delegate", "tool"]);

/** Watches an agent's handlers from outside the engine, for effects that are repeated and replays that differ. */
export class Observer {
  readonly problems = new Set<string>();
  /** By task, the named calls of all its runs so far. */
  private readonly calls = new Map<string, Set<string>>();
  private readonly happened = new Set<string>();

  /** The same agent, reporting here. */
  watch(agent: Agent): Agent {
    const skills: Record<string, HostedSkill> = Object.create(null);
    for (const [id, skill] of Object.entries(agent.skills)) {
      skills[id] = skill.run ? { ...skill, run: (input, task) => this.run(skill, input, task) } : skill;
    }
    return { ...agent, skills };
  }

  private async run(skill: HostedSkill, input: unknown, task: ResumableTask): Promise<unknown> {
    const all = this.calls.get(task.id) ?? new Set();
    const made = new Set<string>();
    this.calls.set(task.id, all);
    const watched = new Proxy(task, {
      get: (target, kind) => {
        const member = Reflect.get(target, kind);
        if (typeof kind !== "string" || !NAMED.has(kind)) return member;
        return (name: string, options: unknown, ...rest: unknown[]) => {
          const call = `task.${kind}(${JSON.stringify(name)})`;
          all.add(call);
          made.add(call);
          return member(
            name,
            kind === "effect" ? this.effect(call, options as EffectOptions<unknown, unknown>) : options,
            ...rest,
          );
        };
      },
    });
    try {
      return await skill.run?.(input, watched);
    } finally {
      // Only a run that came to its own end has shown its whole path.
      const skipped = task.signal.aborted ? [] : [...all].filter((call) => !made.has(call));
      for (const call of skipped) this.problems.add(`${call} was made by one run, and not by its replay`);
    }
  }

  private effect(call: string, options: EffectOptions<unknown, unknown>): EffectOptions<unknown, unknown> {
    if (options?.idempotent || typeof options?.run !== "function") return options;
    return {
      ...options,
      run: async (args, context) => {
        const result = await options.run(args, context);
        if (this.happened.has(context.key)) this.problems.add(`${call} happened twice`);
        this.happened.add(context.key);
        return result;
      },
    };
  }
}
