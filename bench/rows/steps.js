import { completing } from "../load/skill-calls.js";
import { LEGATE } from "../servers/index.js";

const PLAIN = `${LEGATE}, no steps`;

export const subjects = { [LEGATE]: completing("steps"), [PLAIN]: completing("plain") };

// Such a task makes twelve commits where a plain one makes two.
export const targets = [{ work: "Tasks of ten steps a second", figure: "rate", against: PLAIN, atLeast: 0.16 }];
