import { expect, test } from "vitest";
import { host } from "../support/server.js";
import { reading, resultOf } from "../support/skills.js";
import { countStoreWork } from "../support/store-work.js";
import { NO_AGENTS } from "../support/upstream.js";

const COUNT = 40;

test("an answer through the gateway reads no more of either log as the task grows", async () => {
  const asks = reading(async (_, task) => {
    const answers = [];
    while (answers.length < COUNT) answers.push(await task.ask(`q${answers.length}`, "Which? ".repeat(300)));
    return answers.join();
  });
  const counters = [countStoreWork(), countStoreWork()];
  const upstream = await host({ asks }, { seams: counters[0].seams });
  const auth = { bearer: (await upstream.as()).token };
  const peers = { asks: { url: upstream.url, effect: "read", unsigned: true, auth } };
  const gateway = await host(NO_AGENTS, { peers, gateway: { asks: {} }, seams: counters[1].seams });
  const caller = await gateway.as();
  const { id: taskId } = await caller.send();

  const read = [];
  let task;
  for (let index = 0; index < COUNT; index++) {
    const answer = async () => {
      task = await caller.send({ taskId, text: `${index}` }, { configuration: { historyLength: 0 } });
    };
    let inner;
    const outer = await counters[1].during(async () => {
      inner = await counters[0].during(answer);
    });
    read.push([inner.charactersRead, outer.charactersRead]);
  }
  expect(resultOf(task).text).toBe([...Array(COUNT).keys()].join());
  for (const server of [0, 1]) {
    const least = (from) => Math.min(...read.slice(from, from + 5).map((pair) => pair[server]));
    expect(least(COUNT - 5)).toBeLessThan(1.5 * least(10));
  }
});
