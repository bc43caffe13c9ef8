import { httpLoad, sendRpc } from "../load/http-calls.js";
import { LEGATE, MEMORY, onServer, SQLITE } from "../servers/index.js";
import { legate } from "../servers/legate.js";
import { peer } from "../servers/peer.js";

/** Four of each kind. Three kinds look at every send's arguments or risk, and none matches. */
const rules = [1, 2, 3, 4].flatMap((n) => [
  { name: `amount-${n}`, verdict: "deny", when: `skill == "summarize" && args.cents > ${n * 100_000}` },
  { name: `order-${n}`, verdict: "review", when: `skill == "summarize" && args.orderId.startsWith("X${n}")` },
  { name: `risk-${n}`, verdict: "review", when: `risk.denials > ${n * 10}` },
  { name: `agent-${n}`, verdict: "deny", when: `caller.agent == "retired-${n}" || "intern-${n}" in caller.chain` },
  { name: `skill-${n}`, verdict: "deny", when: `skill == "export-${n}" && !signed` },
]);

const roomy = { rate: 1_000_000, running: 100_000, waiting: 1_000_000 };
const quotas = { tenant: roomy, skill: roomy };

const load = httpLoad(64, sendRpc);

export const subjects = {
  [LEGATE]: onServer(legate({ config: { policy: { rules }, quotas } }), load),
  [MEMORY]: onServer(peer({}), load),
  [SQLITE]: onServer(peer({ sqlite: true }), load),
};

const work = "Sends a second with twenty rules and quotas";
export const targets = [
  { work, figure: "rate", against: MEMORY, atLeast: 2 },
  { work, figure: "rate", against: SQLITE, atLeast: 10 },
];
