import { asking, expectText, inOneTask, times } from "./helpers.js";

export const cases = {
  asks: { work: "Questions of a task", size: 30, needs: ["answers"], prepare: inOneTask("asks") },
  "map-asks": { work: "Questions asked all at once", size: 30, needs: ["answers"], prepare: inOneTask("mapAsks") },
  races: { work: "Races of a step against a timer", size: 70, needs: ["journals"], prepare: inOneTask("races") },
  timeouts: { work: "Callbacks that time out", size: 30, needs: ["journals"], prepare: inOneTask("timeouts") },
  inbox: {
    work: "Follow-ups to a task's inbox",
    size: 10,
    needs: ["followUp"],
    prepare(via, count) {
      const texts = times(count, (index) => `Also ${index}`);
      return () => expectText(via.followUp(asking("inbox", count), texts), ["Go", ...texts].join());
    },
  },
};
