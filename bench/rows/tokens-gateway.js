// The upstream agent shares the machine with the gateway, and its processor time is not in `cpu`.
import { join } from "node:path";
import { tokenLoad } from "../load/token-streams.js";
import { throughGateway } from "../servers/gateway.js";
import { LEGATE } from "../servers/index.js";
import { startProcess } from "../servers/process.js";
import { STREAMING } from "../servers/tokens.js";

const BUSY = `${LEGATE}, 1,500 streams`;
const upstream = () => startProcess([join(import.meta.dirname, "../programs/tokens-upstream.js")]);
const relaying = (load) => throughGateway(upstream, { effect: "read", config: STREAMING.config }, tokenLoad(load));

export const subjects = { [LEGATE]: relaying({ streams: 200, timed: true }), [BUSY]: relaying({ streams: 1500 }) };

export const targets = [
  { work: "Tokens a second through the gateway, 1,500 streams", figure: "rate", subject: BUSY },
  { work: "Bytes written for a token through the gateway, 200 streams", figure: "written", atMost: 1500 },
  { work: "CPU for a token through the gateway, 200 streams, µs", figure: "cpu" },
];
