import { randomUUID } from "node:crypto";
import { on } from "node:events";
import { chunk } from "../../programs/work.js";
import { deliveries, RECEIVER_URL } from "../interfaces/receiver.js";
import { asking, expectEqual, expectText, times } from "./helpers.js";

export const cases = {
  chunks: {
    work: "Chunks of a stream",
    size: 2000,
    needs: ["stream"],
    prepare: (via, count) => () => expectText(via.stream(asking("chunks", count)), times(count, chunk).join("")),
  },
  artifacts: {
    work: "Artifacts of a streamed task",
    size: 80,
    needs: ["stream"],
    prepare: (via, count) => () => expectText(via.stream(asking("artifacts", count)), times(count, String).join("\n")),
  },
  progress: {
    work: "Progress messages of a streamed task",
    size: 80,
    needs: ["stream"],
    prepare: (via, count) => () => expectText(via.stream(asking("progress", count)), `${count}`),
  },
  watchers: {
    work: "Subscribers to a task of 20 progress messages",
    size: 25,
    needs: ["watch"],
    prepare: (via, count) => async () => {
      const { task } = await via.send(asking("progress", 20), { returnImmediately: true });
      await Promise.all(times(count, () => expectText(via.watch(task.id), "20")));
    },
  },
  webhook: {
    work: "Progress messages delivered to a webhook",
    size: 40,
    needs: ["api"],
    prepare: (via, count) => async () => {
      const webhook = { url: RECEIVER_URL, token: randomUUID() };
      const received = on(deliveries, webhook.token, { signal: AbortSignal.timeout(60_000) });
      await via.send(asking("progress", count), { webhook });
      let messages = 0;
      for await (const [{ statusUpdate }] of received) {
        if (statusUpdate?.status.state === "TASK_STATE_COMPLETED") break;
        if (statusUpdate?.status.message) messages++;
      }
      expectEqual(messages, count);
    },
  },
};
