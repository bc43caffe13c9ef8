import { describe, expect, test } from "vitest";
import { agentOf, host } from "../../support/server.js";
import { reading, replying, resultOf, stateOf, times } from "../../support/skills.js";
import { countStoreWork } from "../../support/store-work.js";
import { STORES } from "../../support/stores.js";

const COUNT = 40;

const increment = (_, { conversation }) => conversation.state.update(({ count = 0 }) => ({ count: count + 1 }));
const skills = {
  task: reading(increment),
  reply: replying(increment),
  read: reading((_, { conversation }) => conversation.state.get()),
};

describe.each(STORES)("a burst of turns in one conversation on %s", (kind) => {
  test.each([
    ["queue", "task", 0],
    ["concurrent", "reply", 0],
    // Each task can lose its first try, and its first try can make the lock's holder lose once.
    ["concurrent", "task", 2 * COUNT],
  ])("with whenBusy: %s and a %s skill has at most %i writes rejected", async (whenBusy, skill, most) => {
    const { seams, during } = countStoreWork();
    const server = await host(agentOf(skills, { conversation: { whenBusy } }), { kind, seams });
    const caller = await server.as();
    const { rejectedWrites } = await during(() => times(COUNT, () => caller.send({ contextId: "c", skill })));
    const read = await caller.send({ contextId: "c", skill: "read" });
    expect([stateOf(read), resultOf(read).data]).toEqual(["COMPLETED", { count: COUNT }]);
    expect(rejectedWrites).toBeLessThanOrEqual(most);
  });
});
