// The same sends to the peer in memory, alone and through the gateway. All the processes share the machine.
import { httpLoad, sendRpc } from "../load/http-calls.js";
import { throughGateway } from "../servers/gateway.js";
import { LEGATE, MEMORY, onServer } from "../servers/index.js";
import { upstream } from "../servers/peer.js";

const WRITING = `${LEGATE}, effect: write`;
const load = httpLoad(64, sendRpc);

const guarding = (effect) => throughGateway(upstream, { effect }, load);

export const subjects = {
  [LEGATE]: guarding("read"),
  [WRITING]: guarding("write"),
  [MEMORY]: onServer(upstream, load),
};

export const targets = [
  { work: "Sends through the gateway a second", figure: "rate", against: MEMORY, atLeast: 0.6 },
  { work: "The same, to an agent that writes", figure: "rate", subject: WRITING, against: MEMORY, atLeast: 0.6 },
];
