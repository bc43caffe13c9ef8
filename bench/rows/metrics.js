import { httpLoad, sendRpc } from "../load/http-calls.js";
import { LEGATE, MEMORY, onServer, SQLITE } from "../servers/index.js";
import { legate } from "../servers/legate.js";
import { peer } from "../servers/peer.js";

const load = httpLoad(64, sendRpc);

/** A run counts only if the server counted it too. */
async function counted(server, options) {
  const figures = await load(server, options);
  const text = await (await fetch(`http://127.0.0.1:${server.port}/metrics`)).text();
  if (!/^legate_tasks_total\{.*outcome="completed"\} [1-9]/m.test(text)) throw new Error("The metrics show no task");
  return figures;
}

export const subjects = {
  [LEGATE]: onServer(legate({ config: { telemetry: { metrics: { public: true } } } }), counted),
  [MEMORY]: onServer(peer({}), load),
  [SQLITE]: onServer(peer({ sqlite: true }), load),
};

const work = "Sends a second with metrics on";
export const targets = [
  { work, figure: "rate", against: MEMORY, atLeast: 2 },
  { work, figure: "rate", against: SQLITE, atLeast: 10 },
];
