import { randomBytes } from "node:crypto";
import { legate } from "./legate.js";
import { peer } from "./peer.js";
import { withPostgres } from "./postgres.js";

export const POSTGRES = "peer on PostgreSQL";

export const peerOnPostgres = withPostgres((url) => peer({ postgres: url }));

/** Legate's nodes on one PostgreSQL. It stands for the first, and lists them all as `nodes`. */
export const cluster = (count, settings = {}) =>
  withPostgres((store) => async (options) => {
    const secret = randomBytes(32).toString("base64url");
    const start = legate({ ...settings, config: { ...settings.config, store, secret } });
    const nodes = [];
    while (nodes.length < count) nodes.push(await start(options));
    return { ...nodes[0], nodes, stop: () => Promise.all(nodes.map((node) => node.stop())) };
  });
