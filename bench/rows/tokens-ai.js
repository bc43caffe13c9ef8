// The AI SDK's own work on each token is in these figures, and 200 streams are enough to keep a core busy with it.
import { join } from "node:path";
import { tokenLoad } from "../load/token-streams.js";
import { LEGATE, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";
import { STREAMING } from "../servers/tokens.js";

const agent = join(import.meta.dirname, "../programs/tokens-model-agent.js");

export const subjects = { [LEGATE]: onServer(legate({ ...STREAMING, agent }), tokenLoad({ streams: 200 })) };

export const targets = [
  { work: "Tokens a second through legate/ai, 200 streams", figure: "rate" },
  { work: "Bytes written for a token through legate/ai, 200 streams", figure: "written", atMost: 1500 },
  { work: "CPU for a token through legate/ai, 200 streams, µs", figure: "cpu" },
];
