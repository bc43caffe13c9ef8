import { setTimeout as sleep } from "node:timers/promises";
import { withHttp } from "../load/http-calls.js";
import { wrong } from "../load/message.js";
import { effectsServer, sendTo } from "../load/skill-calls.js";
import { LEGATE, onServer } from "../servers/index.js";

const TASKS = 100_000;
/** The size of the cache of suspended runs. */
const CACHED_RUNS = 1000;

async function measure(server, connections) {
  /** Sends `count` messages, and gives each connection's tasks. */
  function send(count, skillId, state) {
    let left = count;
    const sender = async (connection, index) => {
      const ids = [];
      while (left-- > 0) {
        const { task, body } = await sendTo(skillId, connection, server.callers[index]);
        if (task?.status.state !== state) throw wrong(body);
        ids.push(task.id);
      }
      return ids;
    };
    return Promise.all(connections.map(sender));
  }
  async function answer(ids, index) {
    for (const taskId of ids) {
      const { task, body } = await sendTo("wait", connections[index], server.callers[index], { taskId });
      if (task?.status.state !== "TASK_STATE_COMPLETED") throw wrong(body);
    }
  }
  /** Each reading forces a collection, and the heap gives its free pages back only after several. */
  async function memory() {
    const read = async () => (await sendTo("memory", connections[0], server.callers[0])).message.parts[0].data;
    for (let count = 0; count < 10; count++) await read().then(() => sleep(200));
    return read();
  }

  // Tasks that end at once first grow the heap and the store's cache to their working size.
  await send(TASKS / 5, "plain", "TASK_STATE_COMPLETED");
  const before = await memory();
  await send(TASKS, "wait", "TASK_STATE_INPUT_REQUIRED");
  // The cache would empty itself in a minute. Filling it with further tasks, and ending those, does so at once.
  await Promise.all((await send(CACHED_RUNS, "wait", "TASK_STATE_INPUT_REQUIRED")).map(answer));
  const after = await memory();
  return { resident: (after.rss - before.rss) / 1e6, heap: (after.heapUsed - before.heapUsed) / 1e6 };
}

export const subjects = {
  [LEGATE]: onServer(effectsServer, (server) => withHttp(server, 64, (connections) => measure(server, connections))),
};

export const targets = ["resident", "heap"].map((figure) => ({
  work: `100,000 waiting tasks, MB more ${figure} memory than none`,
  figure,
  atMost: 20,
}));
