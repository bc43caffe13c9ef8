// Each of 64 callers sends a message with a webhook, and sends the next once all of that task's events have arrived.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { httpRequest } from "../load/http.js";
import { httpLoad } from "../load/http-calls.js";
import { wrong } from "../load/message.js";
import { startReceiver } from "../load/receiver.js";
import { chunk } from "../programs/work.js";
import { LEGATE, MEMORY, onServer } from "../servers/index.js";
import { CALLERS } from "../servers/issuer.js";
import { legate } from "../servers/legate.js";
import { startProcess } from "../servers/process.js";

const CHUNKS = 8;

const peer = () => async () => ({
  ...(await startProcess([join(import.meta.dirname, "../programs/peer-push.js")])),
  callers: Array(CALLERS).fill({}),
});

/** Follows one task's deliveries. The Task must come first, then each chunk in order, and the end last. */
function follower(signed, resolve, reject) {
  let deliveries = 0;
  let chunks = 0;
  return (head, body) => {
    const { task, artifactUpdate, statusUpdate } = JSON.parse(body);
    const text = artifactUpdate?.artifact.parts[0].text;
    const inOrder = (deliveries++ === 0) === Boolean(task) && (!text || text === chunk(chunks++));
    if (!inOrder || (signed && !head.includes("\r\nsignature: "))) reject(wrong(head + body));
    if (statusUpdate?.status.state !== "TASK_STATE_COMPLETED") return;
    if (chunks === CHUNKS) resolve(deliveries);
    else reject(wrong(`${chunks} chunks`));
  };
}

function request(caller, url) {
  const parts = [{ text: "Write" }, { data: { count: CHUNKS } }];
  const params = {
    message: { messageId: randomUUID(), role: "ROLE_USER", parts, metadata: { skillId: "chunks" } },
    configuration: { taskPushNotificationConfig: { url, token: "0123456789abcdef" } },
  };
  return httpRequest("/rpc", caller, JSON.stringify({ jsonrpc: "2.0", id: 1, method: "SendMessage", params }));
}

const subject = (start, signed) => async (options) => {
  const followers = new Map();
  const receiver = await startReceiver((path, head, body) => followers.get(path)(head, body));
  const total = { tasks: 0, deliveries: 0 };
  const load = httpLoad(64, async (connection, caller) => {
    const path = `/${randomUUID()}`;
    const delivered = new Promise((resolve, reject) => followers.set(path, follower(signed, resolve, reject)));
    const answer = await connection.send(request(caller, receiver.url + path));
    if (!answer.includes("TASK_STATE_COMPLETED")) throw wrong(answer);
    const deliveries = await delivered;
    total.deliveries += deliveries;
    total.tasks++;
    followers.delete(path);
  });
  try {
    const { rate, driverCores } = await onServer(
      start({ config: { egress: { allow: [receiver.url] } } }),
      load,
    )(options);
    return { rate: (rate * total.deliveries) / total.tasks, tasks: rate, driverCores };
  } finally {
    receiver.close();
  }
};

export const subjects = { [LEGATE]: subject(legate, true), [MEMORY]: subject(peer, false) };

export const targets = [{ work: "Webhook deliveries a second", figure: "rate", against: MEMORY, atLeast: 2.7 }];
