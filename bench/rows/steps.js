import { completing } from "../load/skill-calls.js";
import { RESTATE, restate } from "../servers/engines.js";
import { LEGATE } from "../servers/index.js";

const PLAIN = `${LEGATE}, no steps`;

export const subjects = { [LEGATE]: completing("steps"), [RESTATE]: restate, [PLAIN]: completing("plain") };

const work = "Tasks of ten steps a second";
export const targets = [
  { work, figure: "rate", against: RESTATE, atLeast: 6 },
  // Each step adds a commit.
  { work, figure: "rate", against: PLAIN, atLeast: 0.16 },
];
