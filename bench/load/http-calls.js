// The operations that rows repeat over HTTP. Each throws unless its answer is the right one.
import { randomUUID } from "node:crypto";
import { createParser } from "eventsource-parser";
import { chunk } from "../programs/work.js";
import { HttpConnection, httpRequest } from "./http.js";
import { closedLoop, withConnections } from "./loop.js";
import { answerTo, sendParams, wrong } from "./message.js";

export const rpc = (method, params) => `{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}`;

function checked(task, messageId, body) {
  const completed = task?.status.state === "TASK_STATE_COMPLETED";
  if (!completed || task.artifacts?.[0].parts[0].text !== answerTo(messageId)) throw wrong(body);
  return { id: task.id, messageId };
}

export async function sendRpc(connection, caller) {
  const messageId = randomUUID();
  const body = await connection.send(httpRequest("/rpc", caller, rpc("SendMessage", sendParams(messageId))));
  return checked(JSON.parse(body).result?.task, messageId, body);
}

export async function sendRest(connection, caller) {
  const messageId = randomUUID();
  const body = await connection.send(httpRequest("/message:send", caller, sendParams(messageId)));
  return checked(JSON.parse(body).task, messageId, body);
}

/** Reads back a task that `sendRpc` made. */
export async function getTask(connection, caller, { id, messageId }) {
  const body = await connection.send(httpRequest("/rpc", caller, rpc("GetTask", `{"id":"${id}"}`)));
  checked(JSON.parse(body).result, messageId, body);
}

/** Streams an artifact of `count` chunks. Each must come as an event of its own, in order. */
export async function streamChunks(connection, caller, count) {
  const parts = [{ text: "Write" }, { data: { count } }];
  const message = { messageId: randomUUID(), role: "ROLE_USER", parts, metadata: { skillId: "chunks" } };
  let received = 0;
  let state;
  const parser = createParser({
    onEvent({ data }) {
      const { result } = JSON.parse(data);
      const text = result?.artifactUpdate?.artifact.parts[0].text;
      if (!result || (text && text !== chunk(received++))) throw wrong(data);
      state = result.statusUpdate?.status.state ?? state;
    },
  });
  const request = httpRequest("/rpc", caller, rpc("SendStreamingMessage", JSON.stringify({ message })));
  const body = await connection.send(request, parser.feed);
  if (received !== count || state !== "TASK_STATE_COMPLETED") throw wrong(`${received} chunks, then ${state} ${body}`);
}

export const withHttp = (server, count, work) => withConnections(count, () => new HttpConnection(server.port), work);

/** Measures `call(connection, caller)` with `inFlight` connections, taking the server's callers in turn. */
export const httpLoad = (inFlight, call) => (server, options) =>
  withHttp(server, inFlight, (connections) => {
    let turn = 0;
    const nextCaller = () => server.callers[turn++ % server.callers.length];
    const callers = connections.map((connection) => () => call(connection, nextCaller()));
    return closedLoop(callers, options);
  });
