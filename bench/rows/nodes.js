import { HttpConnection } from "../load/http.js";
import { sendRpc } from "../load/http-calls.js";
import { closedLoop, withConnections } from "../load/loop.js";
import { cluster } from "../servers/cluster.js";
import { LEGATE, onServer } from "../servers/index.js";

const ONE = "legate, one node";

/** 64 connections, dealt out among the nodes. */
const load = ({ nodes, callers }, options) =>
  withConnections(
    64,
    (_, index) => new HttpConnection(nodes[index % nodes.length].port),
    (connections) =>
      closedLoop(
        connections.map((connection, index) => () => sendRpc(connection, callers[index % callers.length])),
        options,
      ),
  );

export const subjects = { [LEGATE]: onServer(cluster(2), load), [ONE]: onServer(cluster(1), load) };

// No target: here the second node brings no cores of its own.
export const targets = [{ work: "Sends a second on two nodes", figure: "rate", against: ONE }];
