/** Pauses and resumes tasks without an operator, according to which versions of the agent the nodes serve. */
import type { Agent } from "../agent/agent.js";
import { allVersions } from "../agent/versions.js";
import type { NodeCapability } from "../store/scheduler-store.js";
import type { PauseReason, TaskRecord } from "../store/task-record.js";
import { DutyCycle } from "./isolation/duty-cycle.js";
import { expire } from "./machine/lease.js";
import { pause, resume } from "./machine/pause.js";
import { andThen, type Transition } from "./machine/update.js";
import type { NodeContext } from "./options.js";

const BATCH = 256;

export function describeCapability(agent: Agent): NodeCapability {
  const versions = allVersions(agent).map(({ major, skills }) => ({
    major,
    skills: Object.keys(skills).filter((id) => skills[id]?.run),
  }));
  return { agent: agent.name, versions };
}

export class AutoPause {
  /** The node id under which `capability` was last published to the other nodes. */
  private announcedAs: string | undefined;
  /** Throttles the search for tasks that no node can run, which reads every due task and is slow with a backlog. */
  private readonly searches = new DutyCycle(100);

  constructor(
    private readonly engine: Pick<NodeContext, "agent" | "clock" | "lease" | "ledger" | "settings" | "store">,
    private readonly capability: NodeCapability,
  ) {}

  /** A new node may have fixed code, so paused tasks are retried, except on the version that they crashed. */
  async resumeAtStart(): Promise<void> {
    const { version } = this.engine.agent;
    await this.resumeAll("diverged");
    await this.resumeAll("crashing", (task) => task.paused?.version !== version);
  }

  /** Resumes the tasks paused for a version that this node serves, and pauses those that no node can run. */
  async matchVersions({ backlog }: { backlog: boolean }): Promise<void> {
    const { clock, lease, ledger, store } = this.engine;
    const { node } = lease;
    if (this.announcedAs !== node) await store.commits.commit([store.work.announce(node, this.capability)]);
    this.announcedAs = node;
    await this.resumeAll("version");
    if (backlog && !this.searches.isReady) return;

    this.searches.begin();
    const unservable = await store.work.stranded(this.capability, clock.now(), BATCH);
    this.searches.end();
    const pauseOrEnd =
      (known: TaskRecord): Transition =>
      (task, now) => {
        if (task.version !== known.version) return undefined;
        const problem = `No node serves the skill ${task.skill} in version ${task.major}.x`;
        const update = expire(task, now) ?? { task };
        return andThen(update, pause(update.task, now, { reason: "version", problem }, this.engine));
      };
    await Promise.all(unservable.map((known) => ledger.change(known, pauseOrEnd(known))));
  }

  private async resumeAll(reason: PauseReason, wanted = (_: TaskRecord) => true): Promise<void> {
    const { ledger, store } = this.engine;
    const ifStillPaused: Transition = (task, now) => (task.paused?.reason === reason ? resume(task, now) : undefined);
    for (let after: string | undefined = ""; after !== undefined; ) {
      const page: TaskRecord[] = await store.work.paused(this.capability, reason, { after, limit: BATCH });
      await Promise.all(page.filter(wanted).map((known) => ledger.change(known, ifStillPaused)));
      after = page[BATCH - 1]?.id;
    }
  }
}
