import { addAbortListener, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { balancer } from "./balancer.js";
import { nothingTold, play } from "./caller.js";
import { checkTask } from "./checker.js";
import { AGENTS, BRIEF } from "./cluster.js";
import { resolveRestore } from "./operator.js";
import { planner } from "./plans.js";
import { seeded } from "./seeded.js";

const TENANTS = ["acme", "globex", BRIEF.tenant];
/** Each user, with the agent that it calls. */
const USERS = [
  ["ada", AGENTS.hosted],
  ["bo", AGENTS.hosted],
  ["cy", AGENTS.hosted],
  ["ada", AGENTS.streaming],
  ["ada", AGENTS.polled],
];
/** For one task, through every fault, with its check. It finds a task that is stuck, and says nothing of speed. */
const TASK_MS = 180_000;
/** On a machine that cannot keep up, the rate gives way. */
const MOST_AT_ONCE = 50;

/** Starts `rate` tasks a second, and checks each as it ends. Only a summary of a task is kept after that. */
export async function startLoad(cluster, { seed, rate, surge = 20, longStreams, fault }) {
  const through = balancer(cluster, seeded(seed + 1));
  const callers = [];
  for (const tenant of TENANTS) {
    const approver = await cluster.token({ tenant, agent: "ops", scopes: ["legate.approve"] });
    const operator = await cluster.token({ tenant, agent: "ops", scopes: ["legate.admin"] });
    for (const [user, agent] of USERS) {
      const token = await cluster.token({ tenant, user, scopes: ["legate.cancel"] });
      const as = (token) => (signal?) => through(token, { agent, deadline: Date.now() + TASK_MS, signal });
      const name = `${tenant}/${user} at ${agent}`;
      callers.push({ name, tenant, agent, owner: as(token), approver: as(approver), operator: as(operator) });
    }
  }
  const nextPlan = planner(callers, { random: seeded(seed), longStreams });

  const tasks = [];
  /** Aborted from just before a restore until its tasks are resolved. */
  let untilRestore = new AbortController();
  const interrupted = [];
  /** While a copy waits to be restored, a task that has been checked will be checked again, against what it told. */
  let hasCopy = false;
  async function carryOut(plan) {
    const { signal } = untilRestore;
    setMaxListeners(0, signal);
    const task = { plan, began: Date.now() };
    const told = nothingTold();
    const { name, caller } = plan;
    const webhook = plan.hooked ? cluster.receiver.open(name) : undefined;
    const means = {
      owner: caller.owner(signal),
      approver: caller.approver(signal),
      acknowledged: () => (task.acknowledgedAt ??= Date.now()),
      webhook,
      effects: () => cluster.world.effectsOf(name),
    };
    try {
      const checked = play(plan, told, means).then(() => checkTask(plan, told, means));
      tasks.push({ ...(await unlessAborted(checked, signal)), ...task, ...(hasCopy && { told }) });
    } catch (error) {
      if (error === signal.reason) interrupted.push({ ...task, told });
      else fault(`${plan.skill} ${name} (${told.ids[0]}): ${error.code ?? "Error"}: ${error.message}`);
    }
    webhook?.close();
  }

  const running = new Set();
  let stopping = false;
  function start(fixed?) {
    const task = carryOut(nextPlan(fixed)).finally(() => running.delete(task));
    running.add(task);
    return task;
  }
  function begin() {
    if (!untilRestore.signal.aborted && running.size < Math.max(MOST_AT_ONCE, rate * 2)) start();
  }
  const arriving = (async () => {
    for (let due = Date.now(); !stopping; ) {
      begin();
      due = Math.max(due + 1000 / rate, Date.now());
      await sleep(due - Date.now());
    }
  })();
  return {
    callers,
    tasks,
    /** Starts a task whose plan has the given fields. Resolves once it has been checked. */
    start,
    /** Starts several tasks at once, so that a fault finds work at every stage, however low the rate is. */
    surge(size = surge) {
      for (let count = 0; count < size; count++) begin();
    },
    /** Call it before taking a copy of the store. Gives the time, for `rewind`. */
    beforeCopy() {
      hasCopy = true;
      return Date.now();
    },
    /**
     * Calls `restore`, which takes the store back to some time after `since`. Callers stop first: the store will have
     * forgotten their retry keys, so a repeated send would rightly act again.
     */
    async rewind(since, restore) {
      untilRestore.abort();
      await Promise.all(running);
      await restore();
      const first = tasks.findIndex(({ told }) => told);
      const touched = [...(first < 0 ? [] : tasks.splice(first)), ...interrupted.splice(0)];
      tasks.push(...(await resolveRestore(touched, { since, callers, world: cluster.world, fault })));
      hasCopy = false;
      untilRestore = new AbortController();
    },
    /** Starts no more, and waits for the tasks under way. */
    async stop() {
      stopping = true;
      await arriving;
      await Promise.all(running);
    },
  };
}

/** Settles as `work` does, unless `signal` is aborted first. */
function unlessAborted(work, signal) {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}
