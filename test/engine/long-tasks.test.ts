import { expect, test } from "vitest";
import { writing } from "../support/effects.js";
import { host } from "../support/server.js";
import { STORES } from "../support/stores.js";

test.each(STORES)("a long task on %s is the same with any historyLength, but for its history", async (kind) => {
  const long = writing(async (_, task) => {
    for (let round = 0; round < 6; round++) {
      await task.effect(`effect ${round}`, { args: round, run() {} });
      await task.artifact(`artifact ${round % 4}`, `${round}`);
      for (let note = 0; note < 8; note++) await task.progress("x".repeat(round % 2 ? 1000 : 10));
      await task.ask(`question ${round}`, `${round}?`);
    }
  });
  const server = await host({ long }, { kind });
  const caller = await server.as();
  const { id } = await caller.send();
  for (let round = 0; round < 6; round++) {
    const answered = await caller.send({ taskId: id, text: `${round}` }, { configuration: { historyLength: 0 } });
    const { history, ...rest } = await caller.get(id);
    expect(answered).toEqual(rest);
    for (const length of [1, 2, 3, 5, 2 ** 31 - 1]) {
      expect(await caller.get(id, `?historyLength=${length}`)).toEqual({ ...rest, history: history.slice(-length) });
    }
  }
  const stranger = await server.as({ agent: "other" });
  await expect(stranger.get(id, "?historyLength=0")).rejects.toMatchObject({ reason: "TASK_NOT_FOUND" });
});
