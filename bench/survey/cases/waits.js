import { asking, expectText, inOneTask, times } from "./helpers.js";

export const cases = {
  asks: { work: "Questions of a task", size: 30, needs: ["answers"], prepare: inOneTask("asks") },
  "map-asks": { work: "Questions asked all at once", size: 30, needs: ["answers"], prepare: inOneTask("mapAsks") },
  races: { work: "Races of a step against a timer", size: 70, needs: ["journals"], prepare: inOneTask("races") },
  sleeps: { work: "Sleeps of 100 ms, all at once", size: 200, needs: ["journals"], prepare: inOneTask("sleeps") },
  sleepers: {
    work: "Tasks at once that sleep for 100 ms",
    size: 60,
    needs: ["journals", "repeats"],
    prepare: (via, count) => () => Promise.all(times(count, inOneTask("sleeps")(via, 1))),
  },
  callbacks: { work: "Callbacks that are posted to", size: 25, needs: ["journals"], prepare: inOneTask("callbacks") },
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
