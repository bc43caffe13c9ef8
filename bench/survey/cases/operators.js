import { asking, echo, expectEqual, expectText, inBatches, newTenant } from "./helpers.js";

/** Prepares a new tenant's `tasks` failed tasks of `effects` effects each, to be retried. */
async function retryFailed(via, { tasks, effects }) {
  const { token, operator } = await newTenant();
  await inBatches(tasks, () => via.direct.send(asking("fails", effects), { token }));
  return async () => {
    const retries = await via.retryFailed(operator);
    expectEqual(retries.filter(({ kept }) => kept.length === effects).length, tasks);
    await Promise.all(retries.map(({ id }) => expectText(via.direct.watch(id, token), "1")));
  };
}

/** Prepares `tasks` waiting tasks of `steps` steps each, to be checked. They are answered afterwards. */
async function checkWaiting({ direct, check }, { tasks, steps }, afterwards) {
  const waiting = await inBatches(tasks, () => direct.send(asking("stepsThenAsks", steps), { onQuestion: undefined }));
  afterwards(() => Promise.all(waiting.map(({ task }) => expectText(direct.send("1", { taskId: task.id }), "1"))));
  return async () => expectEqual((await check()).filter(({ verdict }) => verdict === "continues").length, tasks);
}

/** Prepares a tenant with one task to find, and `count` newer ones. */
const searching = (search) =>
  async function prepare(via, count) {
    const { token, operator } = await newTenant();
    const { task } = await via.send(asking("steps", 1), { token });
    await inBatches(count, () => echo(via, { token }));
    return () => search((name, path) => via.api.list(name, path, operator), task);
  };

export const cases = {
  "retry-task": {
    work: "Effects of a failed task that is retried",
    size: 60,
    needs: ["retryFailed"],
    prepare: (via, effects) => retryFailed(via, { tasks: 1, effects }),
  },
  "retry-tasks": {
    work: "Failed tasks that are retried",
    size: 30,
    needs: ["retryFailed"],
    prepare: (via, tasks) => retryFailed(via, { tasks, effects: 1 }),
  },
  paused: {
    work: "Paused tasks that are abandoned",
    size: 30,
    needs: ["abandonPaused"],
    async prepare(via, count) {
      const { token, operator } = await newTenant();
      await inBatches(count, () => via.direct.send(asking("diverges"), { token }));
      await via.direct.retryFailed(operator);
      await via.direct.api.listAtLeast(count, "tasks", "/tasks?paused=diverged", operator);
      return async () => {
        const tasks = await via.abandonPaused(operator);
        expectEqual(tasks.filter(({ state }) => state === "TASK_STATE_FAILED").length, count);
      };
    },
  },
  "check-tasks": {
    work: "Waiting tasks in `legate tasks check`",
    size: 100,
    needs: ["check"],
    once: true,
    prepare: (via, tasks, afterwards) => checkWaiting(via, { tasks, steps: 1 }, afterwards),
  },
  "check-steps": {
    work: "Steps of a task in `legate tasks check`",
    size: 200,
    needs: ["check"],
    once: true,
    prepare: (via, steps, afterwards) => checkWaiting(via, { tasks: 1, steps }, afterwards),
  },
  timeline: {
    work: "Steps in a task's timeline",
    size: 100,
    needs: ["api"],
    once: true,
    async prepare(via, count) {
      const { token, operator } = await newTenant();
      const { task } = await via.send(asking("steps", count), { token });
      return async () => {
        const { timeline } = await via.api.get(`/tasks/${task.id}?payloads=true`, operator);
        expectEqual(timeline.filter(({ call }) => call === "step").length, count);
      };
    },
  },
  "search-tasks": {
    work: "Newer tasks, in a search by the end of an id",
    size: 400,
    needs: ["api"],
    once: true,
    prepare: searching(async (list, { id }) => {
      const found = await list("tasks", `/tasks?q=${id.slice(-12)}`);
      expectEqual(found.map((task) => task.id).join(), id);
    }),
  },
  "search-audit": {
    work: "Newer tasks, in a search of the audit log by task",
    size: 400,
    needs: ["api"],
    once: true,
    prepare: searching(async (list, { id, status }) => {
      const since = new Date(Date.parse(status.timestamp) - 100).toISOString();
      const found = await list("entries", `/audit?task=${id}&since=${since}`);
      expectEqual([...new Set(found.map(({ task }) => task))].join(), id);
    }),
  },
};
