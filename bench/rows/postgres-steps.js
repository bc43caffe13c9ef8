import { completing, EFFECTS } from "../load/skill-calls.js";
import { cluster } from "../servers/cluster.js";
import { DBOS, dbos } from "../servers/engines.js";
import { LEGATE } from "../servers/index.js";

export const subjects = { [LEGATE]: completing("steps", cluster(1, EFFECTS)), [DBOS]: dbos };

export const targets = [
  { work: "Tasks of ten steps a second on PostgreSQL", figure: "rate", against: DBOS, atLeast: 20 },
];
