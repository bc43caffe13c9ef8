import { httpLoad, streamChunks } from "../load/http-calls.js";
import { MEMORY, onEachServer, SQLITE } from "../servers/index.js";

const CHUNKS = 500;
const load = httpLoad(16, (connection, caller) => streamChunks(connection, caller, CHUNKS));

export const subjects = onEachServer(async (server, options) => {
  const { rate, driverCores } = await load(server, options);
  return { rate: rate * CHUNKS, driverCores };
});

export const targets = [
  { work: "Chunks a second, 16 streams of 500", figure: "rate", against: MEMORY, atLeast: 45 },
  { work: "Chunks a second, 16 streams of 500", figure: "rate", against: SQLITE, atLeast: 37 },
];
