import { tokenLoad } from "../load/token-streams.js";
import { LEGATE, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";
import { STREAMING } from "../servers/tokens.js";

export const subjects = { [LEGATE]: onServer(legate(STREAMING), tokenLoad({ streams: 200, timed: true })) };

export const targets = [
  { work: "Bytes written to disk for a token, 200 streams", figure: "written", atMost: 1500 },
  { work: "A token's p99 delay, 200 streams, ms", figure: "p99", atMost: 19 },
  { work: "CPU for a token, 200 streams, µs", figure: "cpu" },
];
