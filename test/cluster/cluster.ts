import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createIssuer } from "../support/issuer.js";
import { scratchFolder } from "../support/loopback.js";
import { spawnServer } from "../support/process.js";
import { events, Refusal } from "../support/rest.js";

export const LEASE_MS = 1000;
export const isTerminal = (state) => /COMPLETED|FAILED|CANCELED|REJECTED/.test(state);

/** Whole numbers below a bound, from a seed. */
export function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b9);
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

/** Three node processes on one store. */
export async function startCluster(storeKeys) {
  const world = join(scratchFolder(), "world");
  writeFileSync(world, "");
  const options = {
    ...storeKeys,
    issuer: await createIssuer(),
    env: { WORLD: world },
    cluster: { lease: LEASE_MS, poll: 100 },
    deadlines: { drain: 2000 },
  };
  const nodes = await Promise.all([0, 1, 2].map(() => spawnServer(new URL("agent.js", import.meta.url), options)));
  const callers = await Promise.all(nodes.map((node) => node.as({ scopes: ["legate.cancel"] })));
  return { nodes, callers, effects: () => readFileSync(world, "utf8").split("\n").filter(Boolean) };
}

/**
 * Clients behind a load balancer with no memory: each request goes to any node, and is repeated until it is answered.
 * `stop()` waits for the tasks under way, and gives what was seen of each.
 */
export function startLoad(callers, { seed, skills, cancels }) {
  const seen = [];
  let stopping = false;
  let deadline = Number.POSITIVE_INFINITY;

  async function client(number) {
    const [choose, route] = [seeded(seed * 100 + number), seeded(seed * 100 + 50 + number)];
    const anywhere = async (request) => {
      while (Date.now() < deadline) {
        try {
          return await request(callers[route(callers.length)], { signal: AbortSignal.timeout(1000) });
        } catch (error) {
          if (error instanceof Refusal && error.reason !== "UNAVAILABLE") throw error;
          await sleep(30);
        }
      }
      throw new Error("it never came to an end");
    };
    const late = (reason) => (error) => error.reason === reason || Promise.reject(error);

    for (let count = 0; !stopping; count++) {
      const task = { name: `${number}-${count}`, skill: skills[choose(skills.length)], events: [], errors: [] };
      const cancel = cancels && choose(8) === 0;
      const send = (caller, options) =>
        caller.start({ messageId: task.name, text: task.name, skill: task.skill }, options);
      const answer = (caller, options) => caller.start({ messageId: `${task.name} a`, taskId: task.id }, options);
      seen.push(task);
      try {
        task.id = (await anywhere(send)).id;
        task.repeatedAs = (await anywhere(send)).id;
        if (cancel) {
          const request = (caller, options) => caller.call("POST", `/tasks/${task.id}:cancel`, {}, options);
          await anywhere(request).catch(late("TASK_NOT_CANCELABLE"));
        }
        while (!task.ended) {
          await anywhere((caller, options) => follow(caller, task, options));
          if (task.asked && !task.ended) await anywhere(answer).catch(late("UNSUPPORTED_OPERATION"));
        }
      } catch (error) {
        task.errors.push(error.message);
      }
    }
  }

  const clients = Array.from({ length: 12 }, (_, number) => client(number));
  return {
    async stop() {
      stopping = true;
      deadline = Date.now() + 15_000;
      await Promise.all(clients);
      return seen;
    },
  };
}

/** Resumes a task's stream where it broke off, and reads until the task asks or ends. */
export async function follow(caller, task, options) {
  const headers = { "last-event-id": `${task.events.at(-1)?.id ?? 1}` };
  for await (const event of events(
    await caller.request("GET", `/tasks/${task.id}:subscribe`, undefined, { ...options, headers }),
  )) {
    if (event.task) continue;
    task.events.push(event);
    const status = event.statusUpdate?.status;
    if (isTerminal(status?.state)) task.ended = status;
    if (task.ended) return;
    if (status?.state === "TASK_STATE_INPUT_REQUIRED" && !task.asked) {
      task.asked = true;
      return;
    }
  }
}
