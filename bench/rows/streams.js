import { HttpConnection, httpRequest } from "../load/http.js";
import { withHttp } from "../load/http-calls.js";
import { wrong } from "../load/message.js";
import { effectsServer, messageTo, sendTo } from "../load/skill-calls.js";
import { LEGATE, onServer } from "../servers/index.js";

const STREAMS = 10_000;
const RUNNING = `${LEGATE}, running handlers`;

/** Resolves once the stream has carried `sign`, with a promise that it goes on to the task's end. */
function follow(server, request, sign) {
  const connection = new HttpConnection(server.port);
  return new Promise((resolve, reject) => {
    let text = "";
    const ended = connection
      .send(request, (chunk) => {
        text += chunk;
        if (text.includes(sign)) resolve({ ended });
      })
      .then(() => {
        if (!text.includes("TASK_STATE_COMPLETED")) throw wrong(text);
      })
      .finally(() => connection.close());
    ended.catch(reject);
  });
}

/** Opens the streams, each on a connection and a task of its own, takes the memory, and then ends every task. */
const withStreams = (open) =>
  onServer(effectsServer, (server) =>
    withHttp(server, server.callers.length, async (connections) => {
      let left = STREAMS;
      const byCaller = await Promise.all(
        server.callers.map(async (caller, index) => {
          const streams = [];
          while (left-- > 0) streams.push(await open(server, connections[index], caller));
          return streams;
        }),
      );
      const resident = await server.resident();
      await Promise.all(
        byCaller.map(async (streams) => {
          for (const { finish, ended } of streams) await Promise.all([finish(), ended]);
        }),
      );
      return { resident };
    }),
  );

async function subscribeToWaiting(server, connection, caller) {
  const { task } = await sendTo("wait", connection, caller);
  const { ended } = await follow(server, httpRequest(`/tasks/${task.id}:subscribe`, caller), "INPUT_REQUIRED");
  return { ended, finish: () => sendTo("wait", connection, caller, { taskId: task.id }) };
}

async function sendToRunning(server, connection, caller) {
  const request = httpRequest("/message:stream", caller, JSON.stringify({ message: messageTo("hold") }));
  const { ended } = await follow(server, request, "Holding");
  return { ended, finish: () => sendTo("release", connection, caller) };
}

export const subjects = {
  [LEGATE]: withStreams(subscribeToWaiting),
  [RUNNING]: withStreams(sendToRunning),
};

export const targets = [
  { work: "10,000 open streams on waiting tasks, MB", figure: "resident", atMost: 400 },
  { work: "The same on running tasks, MB", figure: "resident", subject: RUNNING, atMost: 400 },
];
