import type { Agent } from "../agent/agent.js";
import type { Outcome } from "../agent/effect.js";
import { HandlerObserver } from "./observer.js";
import { TestAgent } from "./test-agent.js";
import { type CrashPoint, TestHost, type TestOptions } from "./test-host.js";

/** The result of running the scenario with a crash at one point. */
export interface Crash extends CrashPoint {
  /** The outcomes of the scenario's tasks, in the order sent. `undefined` means that the task is still waiting. */
  outcomes: (Outcome | undefined)[];
  problems: string[];
}

export interface CrashReport {
  /** The number of commits that the scenario makes when nothing crashes. */
  commits: number;
  crashes: Crash[];
}

/** Thrown by `crashTest`. The message lists each problem with the crash that caused it. */
export class CrashTestError extends Error {
  override readonly name = "CrashTestError";
  readonly code = "CRASH_TEST_FAILED";

  constructor(readonly report: CrashReport) {
    const lines = report.crashes.flatMap(({ when, commit, problems }) =>
      problems.map((problem) => `  with a crash ${when} commit ${commit}: ${problem}`),
    );
    super([`The scenario does not survive every crash in its ${report.commits} commits:`, ...lines].join("\n"));
  }
}

/**
 * Checks that an agent survives a crash at any point. Runs `scenario` once normally, then again with a crash before and
 * after each of its commits, each time on a new store.
 *
 * Throws a `CrashTestError` if an effect happened twice, a replay took a different path, the scenario threw, or a
 * task's outcome changed to anything but `unknown`. If the agent needs fresh fakes for each run, pass a function.
 */
export async function crashTest(
  agent: Agent | (() => Agent | Promise<Agent>),
  scenario: (agent: TestAgent) => unknown,
  options: TestOptions = {},
): Promise<CrashReport> {
  async function runScenario(crashAt?: CrashPoint) {
    const observer = new HandlerObserver();
    const definition = typeof agent === "function" ? await agent() : agent;
    const testHost = new TestHost(observer.watch(definition), options, crashAt);
    const tested = await TestAgent.on(testHost);
    try {
      const [result] = await Promise.allSettled([(async () => scenario(tested))()]);
      if (result.status === "rejected" && !crashAt) throw result.reason;
      if (result.status === "rejected") observer.problems.add(`the scenario threw ${result.reason}`);
      const read = (id: string) => testHost.use(({ engine }) => engine.context.store.log.record(id));
      const outcomes = (await Promise.all([...testHost.tasks.keys()].map(read))).map((task) => task?.outcome);
      return { commits: testHost.commits, outcomes, problems: [...observer.problems] };
    } finally {
      await tested.close();
    }
  }

  const baseline = await runScenario();
  const report: CrashReport = { commits: baseline.commits, crashes: [] };
  for (let commit = 1; commit <= report.commits; commit++) {
    for (const when of ["before", "after"] as const) {
      const { outcomes, problems } = await runScenario({ commit, when });
      for (const [index, outcome] of outcomes.entries()) {
        const expected = baseline.outcomes[index];
        if (outcome === expected || outcome === "unknown") continue;
        problems.push(
          `task ${index + 1} is ${outcome ?? "unfinished"}, and ${expected ?? "unfinished"} without the crash`,
        );
      }
      report.crashes.push({ commit, when, outcomes, problems });
    }
  }
  if (report.crashes.some(({ problems }) => problems.length > 0)) throw new CrashTestError(report);
  return report;
}
