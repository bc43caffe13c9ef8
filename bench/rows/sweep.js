import { httpLoad, sendRpc } from "../load/http-calls.js";
import { LEGATE, onServer } from "../servers/index.js";
import { seeded } from "../servers/seeded.js";

const TASKS = 1_000_000;
const IDLE = `${LEGATE}, no sweep`;

/** The seeded tasks have the first row numbers, and are swept in that order. */
const swept = (server) => server.read("SELECT min(rowid) - 1 AS swept FROM tasks")[0].swept;

const sends = (sweeping) =>
  onServer(seeded(TASKS, { sweeping }), async (server, options) => {
    await httpLoad(64, sendRpc)(server, { seconds: Math.max(options.warmup, 1.5), warmup: 0 });
    const before = swept(server);
    const figures = await httpLoad(64, sendRpc)(server, { ...options, warmup: 0 });
    const after = swept(server);
    if (sweeping !== (after > before && after < TASKS)) throw new Error(`The sweep went from ${before} to ${after}`);
    return { ...figures, sweptEachSecond: (after - before) / options.seconds };
  });

// Filling the store takes far longer than measuring it.
export const rounds = 1;

export const subjects = { [LEGATE]: sends(true), [IDLE]: sends(false) };

export const targets = [
  { work: "p99 of a send while 1,000,000 tasks are swept, ms", figure: "p99", against: IDLE, atMost: 2 },
];
