import { httpLoad, sendRpc } from "../load/http-calls.js";
import { cluster, POSTGRES, peerOnPostgres } from "../servers/cluster.js";
import { LEGATE, MEMORY, onServer } from "../servers/index.js";
import { peer } from "../servers/peer.js";

const load = httpLoad(64, sendRpc);

export const subjects = {
  [LEGATE]: onServer(cluster(1), load),
  [MEMORY]: onServer(peer(), load),
  [POSTGRES]: onServer(peerOnPostgres, load),
};

export const targets = [
  { work: "JSON-RPC sends a second on PostgreSQL", figure: "rate", against: MEMORY, atLeast: 2.5 },
  { work: "JSON-RPC sends a second on PostgreSQL", figure: "rate", against: POSTGRES, atLeast: 12 },
];
