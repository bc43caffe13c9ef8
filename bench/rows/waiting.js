import { withHttp } from "../load/http-calls.js";
import { wrong } from "../load/message.js";
import { effectsServer, sendTo } from "../load/skill-calls.js";
import { LEGATE, onServer } from "../servers/index.js";

const TASKS = 100_000;

async function measure(server, connections) {
  async function send(count, skillId, state) {
    let left = count;
    const sender = async (connection, index) => {
      while (left-- > 0) {
        const { task, body } = await sendTo(skillId, connection, server.callers[index]);
        if (task?.status.state !== state) throw wrong(body);
      }
    };
    await Promise.all(connections.map(sender));
    return (await sendTo("memory", connections[0], server.callers[0])).message.parts[0].data;
  }
  // Tasks that end at once first grow the heap and the store's cache to their working size.
  const before = await send(TASKS / 5, "plain", "TASK_STATE_COMPLETED");
  const after = await send(TASKS, "wait", "TASK_STATE_INPUT_REQUIRED");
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
