import { getTask, sendRpc, withHttp } from "../load/http-calls.js";
import { closedLoop } from "../load/loop.js";
import { MEMORY, onEachServer } from "../servers/index.js";

const TASKS_PER_CALLER = 16;

/** Makes a caller's tasks, and gives a call that reads them in turn. */
async function reader(connection, caller) {
  const tasks = [];
  while (tasks.length < TASKS_PER_CALLER) tasks.push(await sendRpc(connection, caller));
  let turn = 0;
  return () => getTask(connection, caller, tasks[turn++ % tasks.length]);
}

export const subjects = onEachServer((server, options) =>
  withHttp(server, server.callers.length, async (connections) => {
    const readers = connections.map((connection, index) => reader(connection, server.callers[index]));
    return closedLoop(await Promise.all(readers), options);
  }),
);

export const targets = [{ work: "GetTask a second", figure: "rate", against: MEMORY, atLeast: 2.1 }];
