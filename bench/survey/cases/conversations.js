import { randomUUID } from "node:crypto";
import { chunk } from "../../programs/work.js";
import { asking, expectEqual, expectText, times } from "./helpers.js";

const needs = ["converses"];
const SENTENCE = "Let me look that order up for you.";

/** Prepares a conversation whose turns follow one another. `take` gets the turn's number, counted from 1. */
const inTurns = (take) => (via, count) => async () => {
  const options = { contextId: randomUUID() };
  for (let turn = 1; turn <= count; turn++) await take(via, options, turn);
};

/** Prepares turns that are all sent at once, and gives their answers to `check`. */
const atOnce = (work, check) => (via, count) => async () => {
  const options = { contextId: randomUUID() };
  const answers = await Promise.all(times(count, () => via.send(asking(work), options)));
  await check({ via, options, answers, count });
};

export const cases = {
  turns: {
    work: "Turns of a conversation that reads its history",
    size: 30,
    needs,
    prepare: inTurns((via, options, turn) => expectText(via.send(asking("turn"), options), ".".repeat(turn))),
  },
  "streamed-turns": {
    work: "Such turns, each streamed in 20 chunks",
    size: 100,
    needs: [...needs, "stream"],
    prepare: inTurns((via, options, turn) =>
      expectText(via.stream(asking("streamedTurn", 19), options), `${turn} ${times(19, chunk).join("")}`),
    ),
  },
  state: {
    work: "Turns that update the conversation's state",
    size: 40,
    needs,
    prepare: inTurns((via, options, turn) => expectText(via.send(asking("state"), options), `${turn}`)),
  },
  "shared-state": {
    work: "Turns at once that update the state",
    size: 40,
    needs,
    prepare: atOnce("state", ({ via, options, count }) =>
      expectText(via.send(asking("state"), options), `${count + 1}`),
    ),
  },
  queued: {
    work: "Turns at once, with `whenBusy: queue`",
    size: 40,
    needs,
    agent: "queued",
    prepare: atOnce("visit", ({ answers, count }) => expectEqual(new Set(answers.map(({ text }) => text)).size, count)),
  },
  "queued-turns": {
    work: "Turns one after another, with `whenBusy: queue`",
    size: 70,
    needs,
    agent: "queued",
    prepare: inTurns((via, options, turn) => expectText(via.send(asking("visit"), options), `${turn}`)),
  },
  "model-loop": {
    work: "Turns of a `legate/ai` tool loop",
    size: 15,
    needs: ["journals", "stream"],
    prepare: (via, count) => () =>
      expectText(via.stream(asking("model", count)), [...times(count, () => SENTENCE), "1 messages"].join("\n")),
  },
  "model-turns": {
    work: "Turns of a conversation with `legate/ai`",
    size: 10,
    needs: [...needs, "stream"],
    prepare: inTurns((via, options, turn) =>
      expectText(via.stream(asking("model", 1), options), `${SENTENCE}\n${2 * turn - 1} messages`),
    ),
  },
};
