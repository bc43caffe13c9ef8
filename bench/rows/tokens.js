import { tokenLoad } from "../load/token-streams.js";
import { cluster } from "../servers/cluster.js";
import { LEGATE, MEMORY, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";
import { peer } from "../servers/peer.js";
import { STREAMING } from "../servers/tokens.js";

const ON_POSTGRES = `${LEGATE} on PostgreSQL`;
const load = tokenLoad({ streams: 1500 });

export const subjects = {
  [LEGATE]: onServer(legate(STREAMING), load),
  [ON_POSTGRES]: onServer(cluster(1, STREAMING), load),
  [MEMORY]: onServer(peer(), load),
};

const target = { figure: "rate", against: MEMORY, atLeast: 12 };
export const targets = [
  { ...target, work: "Tokens a second, 1,500 streams" },
  { ...target, work: "Tokens a second, 1,500 streams on PostgreSQL", subject: ON_POSTGRES },
];
