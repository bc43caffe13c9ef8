import { asking, echo, expectEqual, expectText, inBatches, newCaller, times } from "./helpers.js";

export const cases = {
  tiny: {
    work: "Small sends, one after another",
    size: 20,
    needs: ["repeats"],
    prepare: (via, count) => async () => {
      for (let sent = 0; sent < count; sent++) await echo(via);
    },
  },
  large: {
    work: "Bytes of text, in and out",
    size: 3_000_000,
    needs: ["takesLarge"],
    prepare(via, length) {
      const text = "All work and no play. ".repeat(length / 20).slice(0, length);
      return () => expectText(via.send(asking("echo", 0, text)), text);
    },
  },
  parts: {
    work: "Parts of a message",
    size: 50,
    needs: ["takesParts"],
    prepare(via, count) {
      const parts = [...asking("echo"), ...times(count - 2, (line) => ({ data: { line, cents: 1999 } }))];
      return () => expectText(via.send(parts), "Go");
    },
  },
  callers: {
    work: "Sends at once",
    size: 100,
    needs: ["repeats"],
    prepare: (via, count) => () => Promise.all(times(count, () => echo(via))),
  },
  tenants: {
    work: "Sends at once, each with a new token and tenant",
    size: 100,
    needs: ["authenticates"],
    async prepare(via, count) {
      const tokens = await Promise.all(times(count, () => newCaller()));
      return () => Promise.all(tokens.map((token) => echo(via, { token })));
    },
  },
  slow: {
    work: "Handlers at once that take 100 ms",
    size: 100,
    needs: ["repeats"],
    prepare: (via, count) => () => Promise.all(times(count, () => expectText(via.send(asking("slow", 100)), "Go"))),
  },
  list: {
    work: "Tasks listed, to the last page",
    size: 400,
    needs: ["list"],
    once: true,
    async prepare(via, count) {
      const token = await newCaller();
      await inBatches(count, () => echo(via.direct, { token }));
      return async () => expectEqual(await via.list(token), count);
    },
  },
};
