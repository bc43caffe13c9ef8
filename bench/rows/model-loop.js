import { join } from "node:path";
import { httpRequest } from "../load/http.js";
import { withHttp } from "../load/http-calls.js";
import { wrong } from "../load/message.js";
import { messageTo, sendTo } from "../load/skill-calls.js";
import { LEGATE, onServer } from "../servers/index.js";
import { legate } from "../servers/legate.js";

const BARE = `${LEGATE}, the AI SDK's loop with nothing stored`;
const LONG = `${LEGATE}, 200 turns`;
const TURNS_MEASURED = 400;

/** The server's processor time, in milliseconds, for each model turn of loops with this many turns. */
const loopsOf = (skillId, turns) =>
  onServer(legate({ agent: join(import.meta.dirname, "../programs/model-agent.js") }), (server) =>
    withHttp(server, 1, async ([connection]) => {
      const [caller] = server.callers;
      async function cpu() {
        const { user, system } = (await sendTo("cpu", connection, caller)).message.parts[0].data;
        return (user + system) / 1000;
      }
      async function run(turns) {
        const message = { ...messageTo(skillId), metadata: { skillId, turns } };
        for (let done = 0; done < TURNS_MEASURED; done += turns) {
          const request = JSON.stringify({ message: { ...message, messageId: crypto.randomUUID() } });
          const body = await connection.send(httpRequest("/message:send", caller, request));
          const { status, artifacts } = JSON.parse(body).task ?? {};
          if (status?.state !== "TASK_STATE_COMPLETED" || artifacts.length !== (skillId === "bare" ? 1 : turns))
            throw wrong(body);
        }
      }
      // Short loops first, so that compiling the server's code is not counted.
      await run(20);
      const before = await cpu();
      await run(turns);
      return { turn: ((await cpu()) - before) / TURNS_MEASURED };
    }),
  );

export const subjects = {
  [LEGATE]: loopsOf("durable", 20),
  [BARE]: loopsOf("bare", 20),
  [LONG]: loopsOf("durable", 200),
};

export const targets = [
  { work: "A turn of a 20-turn model loop, ms of CPU", figure: "turn", against: BARE },
  // In linear time a turn costs the same at any length. In quadratic time this ratio would be 0.1.
  { work: "The same, against a turn of a 200-turn loop", figure: "turn", against: LONG, atLeast: 0.7 },
];
