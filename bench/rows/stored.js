import { httpRequest } from "../load/http.js";
import { getTask, httpLoad, sendRpc } from "../load/http-calls.js";
import { wrong } from "../load/message.js";
import { LEGATE, onServer } from "../servers/index.js";
import { seeded } from "../servers/seeded.js";

const FEW = `${LEGATE}, 10,000 tasks`;
const LIST = '{"jsonrpc":"2.0","id":1,"method":"ListTasks","params":{}}';

/** Gives a call that reads one of the caller's tasks, from anywhere in the store. */
function reader(server) {
  const tasks = server.callers.map(() => []);
  const models = server.read(`
    SELECT owner, record ->> '$.principal.caller.user' AS user, notes FROM task_log
    JOIN (SELECT * FROM tasks LIMIT ${tasks.length}) ON task_id = id AND position = 0`);
  const owners = new Map(models.map((model) => [model.owner, model]));
  for (const model of models) model.messageId = JSON.parse(`[${model.notes}]`).find((e) => e.message).message.messageId;
  for (const { id, owner } of server.read("SELECT id, owner FROM tasks WHERE outcome IS NOT NULL")) {
    const { user, messageId } = owners.get(owner);
    tasks[user.replace("user-", "")].push({ id, messageId });
  }
  return (connection, caller) => {
    const own = tasks[server.callers.indexOf(caller)];
    return getTask(connection, caller, own[Math.floor(Math.random() * own.length)]);
  };
}

const holding = (count) =>
  onServer(seeded(count), async (server, options) => {
    async function list(connection, caller) {
      const body = await connection.send(httpRequest("/rpc", caller, LIST));
      const { tasks, totalSize } = JSON.parse(body).result ?? {};
      if (tasks?.length !== 50 || Math.abs(totalSize - count / server.callers.length) > 1) throw wrong(body);
    }
    const figures = {};
    // Sends come last, since they add tasks.
    for (const [name, call] of Object.entries({ list, get: reader(server), send: sendRpc })) {
      await server.warm();
      figures[name] = 1e6 / (await httpLoad(64, call)(server, options)).rate;
    }
    return figures;
  });

// Filling the store takes far longer than measuring it.
export const rounds = 1;

export const subjects = { [LEGATE]: holding(1_000_000), [FEW]: holding(10_000) };

export const targets = [
  { work: "A send with 1,000,000 tasks stored, µs", figure: "send", against: FEW, atMost: 1.5 },
  { work: "A GetTask with 1,000,000 tasks stored, µs", figure: "get", against: FEW, atMost: 1.5 },
  { work: "A ListTasks page with 1,000,000 tasks stored, µs", figure: "list", against: FEW, atMost: 3 },
];
