import { completing } from "../load/skill-calls.js";
import { LEGATE } from "../servers/index.js";

const PLAIN = `${LEGATE}, no effect`;

export const subjects = { [LEGATE]: completing("effect"), [PLAIN]: completing("plain") };

// Such a task makes four commits where a plain one makes two.
export const targets = [{ work: "Tasks with an effect a second", figure: "rate", against: PLAIN, atLeast: 0.5 }];
