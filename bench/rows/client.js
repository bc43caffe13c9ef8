// Here the clients are measured: each calls, over JSON-RPC, a Legate server.
import { randomUUID } from "node:crypto";
import { SendMessageRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { connect } from "legate/client";
import { closedLoop } from "../load/loop.js";
import { answerTo, sendParams, wrong } from "../load/message.js";
import { LEGATE, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";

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

const callsThrough = (open) =>
  onServer(legate(), async (server, options) => {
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
    // A fast client waits for the server, so its own cost shows only in the processor time that it takes.
    return { sends: sends.rate, gets: gets.rate, sendsPerCore: sends.rate / sends.driverCores };
  });

export const subjects = { [LEGATE]: callsThrough(legateClient), [PEER]: callsThrough(peerClient) };

export const targets = [
  { work: "Client sends a second", figure: "sends", against: PEER, atLeast: 2 },
  { work: "Client sends a second of its CPU time", figure: "sendsPerCore", against: PEER, atLeast: 2 },
  { work: "Client GetTask calls a second", figure: "gets", against: PEER, atLeast: 2 },
];
