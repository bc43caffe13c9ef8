// What a conversation of streamed answers costs to keep and to read, against the same text given whole.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { httpRequest } from "../load/http.js";
import { rpc, withHttp } from "../load/http-calls.js";
import { closedLoop, median } from "../load/loop.js";
import { wrong } from "../load/message.js";
import { requestTo, streamAnswer } from "../load/token-streams.js";
import { ANSWER_TOKENS, textOf } from "../programs/tokens.js";
import { LEGATE, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";
import { STREAMING } from "../servers/tokens.js";

const WHOLE = `${LEGATE}, the text given whole`;
/** One caller reads without a pause, which is more than its default rate allows. */
const CONFIG = { store: "sqlite:legate.db", quotas: { caller: { rate: 1_000_000, burst: 1_000_000 } } };
const ANSWERS = 30;
const HISTORY_READS = 60;
const TEXTS = Array.from({ length: ANSWERS }, (_, seed) => textOf(seed, 0, ANSWER_TOKENS));

/** The bytes of the pages that the store uses, once its write-ahead log is checkpointed. */
function usedBytes(server) {
  const db = new Sqlite(join(server.directory, "legate.db"), { fileMustExist: true });
  db.pragma("wal_checkpoint");
  const [pages, free, size] = ["page_count", "freelist_count", "page_size"].map((name) =>
    db.pragma(name, { simple: true }),
  );
  db.close();
  return (pages - free) * size;
}

async function send(connection, caller, message) {
  const body = await connection.send(requestTo("SendMessage", caller, message));
  const { result } = JSON.parse(body);
  if (!result) throw wrong(body);
  return result;
}

const giveWhole = async (connection, caller, { answer, contextId }) =>
  (await send(connection, caller, { skillId: "whole", data: answer, contextId })).task.id;

/** The median time of `history()` as the handler sees it. The first half of the reads warm the server up. */
async function timeHistory(connection, caller, contextId) {
  const { message } = await send(connection, caller, { skillId: "history", data: { reads: HISTORY_READS }, contextId });
  const { times, answers } = message.parts[0].data;
  if (answers.toSorted().join() !== TEXTS.toSorted().join()) throw wrong(answers.join("\n"));
  return median(times.slice(HISTORY_READS / 2));
}

/** The median time of GetTask as the caller sees it, over the tasks in turn. */
async function timeGetTask(connection, caller, ids) {
  let turn = 0;
  async function get() {
    const seed = turn++ % ANSWERS;
    const body = await connection.send(httpRequest("/rpc", caller, rpc("GetTask", `{"id":"${ids[seed]}"}`)));
    const parts = JSON.parse(body).result?.artifacts[0].parts;
    if (parts?.map(({ text }) => text).join("") !== TEXTS[seed]) throw wrong(body);
  }
  return (await closedLoop([get], { seconds: 1, warmup: 0.5 })).median;
}

const answeredBy = (give) =>
  onServer(legate({ ...STREAMING, config: CONFIG }), async (server) => {
    const [caller] = server.callers;
    const contextId = randomUUID();
    const before = usedBytes(server);
    const ids = await withHttp(server, ANSWERS, (connections) =>
      Promise.all(
        connections.map((connection, seed) =>
          give(connection, caller, { answer: { seed, count: ANSWER_TOKENS }, contextId }),
        ),
      ),
    );
    // Whatever the store tidies away just after a task's end is not counted as kept.
    await sleep(1500);
    const stored = (usedBytes(server) - before) / (ANSWERS * ANSWER_TOKENS);
    return withHttp(server, 1, async ([connection]) => ({
      stored,
      history: await timeHistory(connection, caller, contextId),
      get: await timeGetTask(connection, caller, ids),
    }));
  });

export const subjects = { [LEGATE]: answeredBy(streamAnswer), [WHOLE]: answeredBy(giveWhole) };

export const targets = [
  { work: "Bytes stored for a token, once its task has ended", figure: "stored", atMost: 64 },
  { work: "history() over 30 streamed answers, ms", figure: "history", against: WHOLE, atMost: 1.5 },
  { work: "GetTask of a streamed answer, ms", figure: "get", against: WHOLE, atMost: 1.5 },
];

export const rounds = 1;
