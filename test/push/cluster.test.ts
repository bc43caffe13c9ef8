import { expect, test } from "vitest";
import { eventually, hooked, pushing, skills } from "../support/push.js";
import { host } from "../support/server.js";
import { POSTGRES } from "../support/stores.js";

test.runIf(POSTGRES)("two nodes that share tasks and retries deliver each event once, in order", async () => {
  let attempts = 0;
  const { receiver, server, caller } = await pushing({ kind: "postgres", answer: () => (++attempts % 7 ? 200 : 500) });
  const other = await (await host(skills, { ...server.config, auth: {}, issuer: server.issuer })).as();
  const tasks = Array.from({ length: 40 }, async (_, index) => {
    const [first, second] = index % 2 ? [caller, other] : [other, caller];
    const { id } = await first.send({ skill: "ask" }, hooked({ url: `${receiver.url}/${index}` }));
    await second.send({ taskId: id, text: "Ada" });
  });
  await Promise.all(tasks);
  await eventually(() => expect(receiver.words().filter((word) => word === "COMPLETED")).toHaveLength(40));
  for (const index of tasks.keys()) {
    const numbers = receiver.taken.filter(({ path }) => path === `/${index}`).map(({ id }) => Number(id.split(".")[1]));
    expect(numbers).toEqual(numbers.map((_, at) => at + 1));
  }
  expect(server.logs.join()).not.toContain("could not");
});
