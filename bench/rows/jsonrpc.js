import { httpLoad, sendRpc } from "../load/http-calls.js";
import { MEMORY, onEachServer, SQLITE } from "../servers/index.js";

export const subjects = onEachServer(httpLoad(64, sendRpc));

export const targets = [
  { work: "JSON-RPC sends a second", figure: "rate", against: MEMORY, atLeast: 2.5 },
  { work: "JSON-RPC sends a second", figure: "rate", against: SQLITE, atLeast: 12 },
  { work: "p99 of a send at 64 in flight, ms", figure: "p99", against: MEMORY, atMost: 0.5 },
];
