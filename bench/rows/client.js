// Here the clients are measured: each makes JSON-RPC sends to a Legate server.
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

/** Each gives a function that sends a request, and resolves with the text of its completed task. */
async function legateClient(url) {
  const client = await connect(url, { bindings: ["JSONRPC"] });
  return async ({ message: { parts, messageId } }, headers) => {
    const { state, text } = await client.send(parts, { messageId, headers });
    return state === "TASK_STATE_COMPLETED" && text;
  };
}

async function peerClient(url) {
  const client = await new ClientFactory({ transports: [new JsonRpcTransportFactory()] }).createFromUrl(url);
  return async (request, serviceParameters) => {
    const { status, artifacts } = await client.sendMessage(SendMessageRequest.fromJSON(request), { serviceParameters });
    return status.state === TaskState.TASK_STATE_COMPLETED && artifacts[0].parts[0].content.value;
  };
}

const sendsThrough = (open) =>
  onServer(legate(), async (server, options) => {
    const send = await open(`http://127.0.0.1:${server.port}`);
    let turn = 0;
    const call = async () => {
      const messageId = randomUUID();
      const text = await send(JSON.parse(sendParams(messageId)), server.callers[turn++ % server.callers.length]);
      if (text !== answerTo(messageId)) throw wrong(text);
    };
    return closedLoop(Array(IN_FLIGHT).fill(call), options);
  });

export const subjects = { [LEGATE]: sendsThrough(legateClient), [PEER]: sendsThrough(peerClient) };

export const targets = [{ work: "Client calls a second", figure: "rate", against: PEER, atLeast: 2 }];
