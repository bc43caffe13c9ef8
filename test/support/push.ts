import { text } from "node:stream/consumers";
import { skill } from "legate";
import { expect, vi } from "vitest";
import { loopback } from "./loopback.js";
import { host } from "./server.js";

export const eventually = (check, timeout = 15_000) => vi.waitFor(check, { timeout, interval: 20 });

/** An event in a word: `task`, a state, or a chunk's text. */
export const wordFor = ({ task, statusUpdate, artifactUpdate }) =>
  task ? "task" : (statusUpdate?.status.state.replace("TASK_STATE_", "") ?? artifactUpdate.artifact.parts[0].text);

export const ECHOED = ["task", "WORKING", "hello", "COMPLETED"];

export const skills = {
  echo: skill({ description: "Echo", effect: "read", run: (text) => text }),
  ask: skill({ description: "Ask", effect: "read", run: (_text, task) => task.ask("name", "Who?") }),
};

/** A receiver that records every attempt. `answer` may be replaced, and gives a status, or a status and headers. */
export async function sink(answer = (_attempt) => 200) {
  const self = {
    answer,
    attempts: [],
    taken: [],
    words: () => self.taken.map(({ event }) => wordFor(event)),
    got: (words) => eventually(() => expect(self.words()).toEqual(words)),
    ...(await loopback(async (request, response) => {
      const body = await text(request);
      const { headers, url: path } = request;
      const attempt = { id: headers["legate-delivery"], headers, path, body, event: JSON.parse(body), at: Date.now() };
      self.attempts.push(attempt);
      const [status, fields] = [await self.answer(attempt)].flat();
      if (status === 200) self.taken.push(attempt);
      response.writeHead(status, fields).end();
    })),
  };
  return self;
}

export const configs = (taskId, rest = "") => `/tasks/${taskId}/pushNotificationConfigs${rest}`;
export const hooked = (config) => ({ configuration: { taskPushNotificationConfig: config } });

/** An agent that may deliver to a new sink and to `others`, and that retries quickly. */
export async function pushing({ answer = undefined, others = [], push = {}, agent = skills, ...keys } = {}) {
  const receiver = await sink(answer);
  const allow = [receiver, ...others].map(({ url }) => url);
  const server = await host(agent, { egress: { allow }, push: { backoff: 20, maxBackoff: 50, ...push }, ...keys });
  const caller = await server.as();
  const send = (skill = "echo", config = {}) => caller.send({ skill }, hooked({ url: receiver.url, ...config }));
  return { receiver, server, caller, send };
}
