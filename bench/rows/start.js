import { sendRpc, withHttp } from "../load/http-calls.js";
import { MEMORY, onEachServer, SQLITE } from "../servers/index.js";

export const subjects = onEachServer(async (server) => {
  await withHttp(server, 1, ([connection]) => sendRpc(connection, server.callers[0]));
  return { time: performance.now() - server.startedAt };
});

export const targets = [MEMORY, SQLITE].map((against) => ({
  work: "Start to first answer, ms",
  figure: "time",
  against,
  atMost: 1.5,
}));
