import { join } from "node:path";
import { createParser } from "eventsource-parser";
import { httpRequest } from "../load/http.js";
import { withHttp } from "../load/http-calls.js";
import { median, quantile } from "../load/loop.js";
import { cluster } from "../servers/cluster.js";
import { LEGATE, onServer } from "../servers/index.js";

/** The time from a handler's chunk on one node, through its commit, to a subscriber on the other. */
async function ages({ nodes: [running, other], callers: [caller] }, { seconds }) {
  const message = { messageId: "ticks", role: "ROLE_USER", parts: [{ data: { seconds } }] };
  const send = httpRequest(
    "/message:send",
    caller,
    JSON.stringify({ message, configuration: { returnImmediately: true } }),
  );
  const { task } = JSON.parse(await withHttp(running, 1, ([connection]) => connection.send(send)));
  const times = [];
  const parser = createParser({
    onEvent({ data }) {
      const text = JSON.parse(data).artifactUpdate?.artifact.parts[0].text;
      if (text) times.push(Number(process.hrtime.bigint() - BigInt(text)) / 1e6);
    },
  });
  await withHttp(other, 1, ([connection]) =>
    connection.send(httpRequest(`/tasks/${task.id}:subscribe`, caller), parser.feed),
  );
  return { median: median(times), p99: quantile(times, 0.99), events: times.length };
}

export const subjects = {
  [LEGATE]: onServer(cluster(2, { agent: join(import.meta.dirname, "../programs/ticker.js") }), ages),
};

export const targets = [{ work: "Median event to another node, ms", figure: "median", atMost: 20 }];
