import { setTimeout as sleep } from "node:timers/promises";
import { TaskState } from "@a2a-js/sdk";
import { AgentEvent } from "@a2a-js/sdk/server";
import { chunks, summary } from "./work.js";

const status = (state) => ({ state, timestamp: new Date().toISOString() });
const artifact = (value) => ({
  artifactId: "result",
  name: "",
  description: "",
  parts: [{ content: { $case: "text", value }, filename: "", mediaType: "" }],
  extensions: [],
});

/** The skills of agent.js, `tokens`, and the survey's `echo` and `slow`, on the official SDK, in the fewest events that it allows. */
export const executor = {
  async execute({ taskId, contextId, userMessage }, bus) {
    const [text, data] = userMessage.parts.map((part) => part.content.value);
    const working = status(TaskState.TASK_STATE_WORKING);
    bus.publish(AgentEvent.task({ id: taskId, contextId, status: working, artifacts: [], history: [userMessage] }));

    const emit = (content, flags) =>
      bus.publish(AgentEvent.artifactUpdate({ taskId, contextId, artifact: artifact(content), ...flags }));
    if (userMessage.metadata?.skillId === "chunks") {
      let sent = 0;
      for await (const chunk of chunks(data.count)) emit(chunk, { append: sent > 0, lastChunk: ++sent === data.count });
    } else if (userMessage.metadata?.skillId === "tokens") {
      // Loaded on demand, because making its text would add to the time that the peer takes to start.
      const { tokens } = await import("./tokens.js");
      const answer = userMessage.parts[0].content.value;
      let sent = 0;
      for await (const token of tokens(answer)) emit(token, { append: sent > 0, lastChunk: ++sent === answer.count });
    } else if (data.work) {
      if (data.work === "slow") await sleep(data.count);
      emit(text, { lastChunk: true });
    } else {
      emit(summary(text, data), { lastChunk: true });
    }

    bus.publish(AgentEvent.statusUpdate({ taskId, contextId, status: status(TaskState.TASK_STATE_COMPLETED) }));
    bus.finished();
  },
  async cancelTask() {},
};
