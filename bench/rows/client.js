// Here the clients are measured, over JSON-RPC. The targets are judged against a server that does no work: against a real
// one, the faster client waits for it, and the figure is the server's. The figures against Legate are shown beside them.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { SendMessageRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { connect } from "legate/client";
import { closedLoop } from "../load/loop.js";
import { answerTo, sendParams, wrong } from "../load/message.js";
import { LEGATE, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";
import { startProcess } from "../servers/process.js";

const PEER = "peer's client";
const IN_FLIGHT = 64;

/** Each client's `send` and `get` resolve with a task's id, and with its text if it has completed. */
async function legateClient(url) {
  const client = await connect(url, { bindings: ["JSONRPC"] });
  const read = ({ id, status, artifacts }) => ({
    id,
    text: status.state === "TASK_STATE_COMPLETED" && artifacts[0].parts[0].text,
  });
  return {
    send: async ({ message: { parts, messageId } }, headers) =>
      read((await client.send(parts, { messageId, headers })).task),
    get: async (id, headers) => read(await client.get(id, { headers })),
  };
}

async function peerClient(url) {
  const client = await new ClientFactory({ transports: [new JsonRpcTransportFactory()] }).createFromUrl(url);
  const read = ({ id, status, artifacts }) => ({
    id,
    text: status.state === TaskState.TASK_STATE_COMPLETED && artifacts[0].parts[0].content.value,
  });
  return {
    send: async (request, serviceParameters) =>
      read(await client.sendMessage(SendMessageRequest.fromJSON(request), { serviceParameters })),
    get: async (id, serviceParameters) => read(await client.getTask({ id }, { serviceParameters })),
  };
}

/** One caller, whose `get` reads back the task of its last `send`. */
function caller(client, headers) {
  let messageId;
  let task;
  const check = (answer) => {
    if (answer.text !== answerTo(messageId)) throw wrong(answer.text);
    task = answer;
  };
  return {
    async send() {
      messageId = randomUUID();
      check(await client.send(JSON.parse(sendParams(messageId)), headers));
    },
    get: async () => check(await client.get(task.id, headers)),
  };
}

const idle = async () => ({
  ...(await startProcess([join(import.meta.dirname, "../programs/idle.js")])),
  callers: [{}],
});

const callsTo = (start, open) =>
  onServer(start, async (server, options) => {
    const client = await open(`http://127.0.0.1:${server.port}`);
    const callers = Array.from({ length: IN_FLIGHT }, (_, index) =>
      caller(client, server.callers[index % server.callers.length]),
    );
    const measure = (call) =>
      closedLoop(
        callers.map((it) => it[call]),
        options,
      );
    const [sends, gets] = [await measure("send"), await measure("get")];
    return { sends: sends.rate, gets: gets.rate, sendsPerCore: sends.rate / sends.driverCores };
  });

const callsThrough = (open) => async (options) => {
  const [alone, real] = [await callsTo(idle, open)(options), await callsTo(legate(), open)(options)];
  return { ...alone, sendsToLegate: real.sends, getsFromLegate: real.gets };
};

export const subjects = { [LEGATE]: callsThrough(legateClient), [PEER]: callsThrough(peerClient) };

export const targets = [
  { work: "Client sends a second", figure: "sends", against: PEER, atLeast: 4 },
  { work: "Client sends a second of its CPU time", figure: "sendsPerCore", against: PEER, atLeast: 5 },
  { work: "Client GetTask calls a second", figure: "gets", against: PEER, atLeast: 5 },
];
