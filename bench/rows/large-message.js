import { randomBytes, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { httpLoad, sendRpc } from "../load/http-calls.js";
import { wrong } from "../load/message.js";
import { cluster } from "../servers/cluster.js";
import { LEGATE, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";

const BYTES = 30e6;
const LINE = 'A line of the document, with "quotes" and a line break for JSON to escape.\n';

const fill = (line) => ({ text: line.repeat(BYTES / (Buffer.byteLength(JSON.stringify(line)) - 2)) });

/** Each takes about `BYTES` as JSON. */
const PARTS = {
  text: () => fill(LINE),
  // One character beyond Latin-1 makes V8 keep the whole string at two bytes a character.
  "non-Latin-1 text": () => fill(`${LINE}“Curly” ones too. `),
  file: () => ({ raw: randomBytes(BYTES * 0.75 - 1).toString("base64"), mediaType: "application/octet-stream" }),
};
const STORES = { SQLite: legate(), PostgreSQL: cluster(1) };

/** The most memory that the process has had resident, in bytes. Linux only. */
const peakBytes = (pid) => 1024 * /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];
const resetPeak = (pid) => writeFileSync(`/proc/${pid}/clear_refs`, "5");

/** Sends one part to a skill with a short answer. The response has the message in its history. */
async function send({ port, callers }, part) {
  const message = { messageId: randomUUID(), role: "ROLE_USER", parts: [part], metadata: { skillId: "receive" } };
  const response = await fetch(`http://127.0.0.1:${port}/rpc`, {
    method: "POST",
    headers: { ...callers[0], "a2a-version": "1.0", "content-type": "application/json" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "SendMessage", params: { message } }),
  });
  const body = await response.text();
  const task = JSON.parse(body).result?.task;
  const { text, raw } = task?.history[0].parts[0] ?? {};
  if (task?.status.state !== "TASK_STATE_COMPLETED" || text !== part.text || raw !== part.raw)
    throw wrong(body.slice(0, 1000));
}

const measure = (createPart) => async (server, options) => {
  await httpLoad(64, sendRpc)(server, { seconds: options.warmup, warmup: 0 });
  resetPeak(server.pid);
  const before = peakBytes(server.pid);
  await send(server, createPart());
  return { growth: (peakBytes(server.pid) - before) / BYTES };
};

const cases = Object.keys(STORES).flatMap((store) =>
  Object.keys(PARTS).map((kind) => ({ store, kind, name: `${LEGATE}, ${kind} on ${store}` })),
);

export const subjects = Object.fromEntries(
  cases.map(({ store, kind, name }) => [name, onServer(STORES[store], measure(PARTS[kind]))]),
);

export const targets = cases.map(({ store, kind, name }) => ({
  work: `Peak memory for a 30 MB ${kind} part on ${store}, in times its size`,
  subject: name,
  figure: "growth",
  atMost: 5,
}));
