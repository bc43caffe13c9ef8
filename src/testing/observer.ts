import type { Agent, HostedSkill } from "../agent/agent.js";
import type { EffectOptions } from "../agent/effect.js";
import type { ResumableTask } from "../agent/task.js";
import type { CallKind } from "../engine/run/call.js";

/** For each method of `task`, whether its first argument is a name that every replay must use again. */
const IS_NAMED: Record<CallKind, boolean> = {
  step: true,
  stream: true,
  tool: true,
  effect: true,
  delegate: true,
  artifact: false,
  ask: true,
  inbox: true,
  remember: true,
  sleep: true,
  callback: true,
  credential: true,
  race: true,
  map: true,
  fetch: false,
  spend: false,
};

/** Wraps an agent's handlers to detect, independently of the engine, repeated effects and replays that diverge. */
export class HandlerObserver {
  readonly problems = new Set<string>();
  /** The named calls that each task has made, over all its runs. */
  private readonly calls = new Map<string, Set<string>>();
  private readonly happened = new Set<string>();

  /** Returns a copy of the agent whose handlers report to this observer. */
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
        if (typeof kind !== "string" || IS_NAMED[kind as CallKind] !== true) return member;
        return (name: string, options: unknown, ...rest: unknown[]) => {
          const call = `task.${kind}(${JSON.stringify(name)})`;
          all.add(call);
          made.add(call);
          if (kind === "effect") return member(name, this.effect(call, options as EffectOptions<unknown, unknown>));
          return member(name, options, ...rest);
        };
      },
    });
    try {
      return await skill.run?.(input, watched);
    } finally {
      // An aborted run may not have reached all its calls, so it is not compared.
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
