/** What the JavaScript SDK 0.3, and Google's ADK on top of it, do to an answer. `npm run interop` runs the real ADK. */
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { answer, mockAgent, open, task } from "../../support/mock-agent.js";
import { host } from "../../support/server.js";
import { olderServer } from "../../support/v03.js";

/** As ADK sends them. The agent under test returns the parts that it is sent. */
const NOTES = [
  { text: "The user wants order 7.", metadata: { adk_thought: true } },
  { data: { name: "findOrder", args: {} }, metadata: { adk_type: "function_call" } },
  { data: { name: "findOrder", response: { order: 7 } }, metadata: { adk_type: "function_response" } },
];
const ANSWER = "Order 7 has shipped";

test("a handler that throws fails its task with its words, though the SDK names another task", async () => {
  vi.spyOn(console, "error").mockImplementationOnce(() => {});
  const client = await open((await olderServer()).url);
  const { state, statusText } = await client.stream("throw").result();
  expect([state, statusText]).toEqual(["TASK_STATE_FAILED", expect.stringContaining("The model is down")]);
});

test("thoughts and tool calls are not the client's text or data, and stay in its parts", async () => {
  const client = await open((await olderServer()).url);
  const { text, data, parts } = await client.send([...NOTES, { text: ANSWER }]);
  expect([text, data, parts.length]).toEqual([ANSWER, undefined, 4]);
});

test("thoughts and tool calls are not a delegation's result", async () => {
  const artifacts = [...NOTES, { text: ANSWER }].map((part, index) => ({ artifactId: `a${index}`, parts: [part] }));
  const { url } = await mockAgent([answer({ task: task("COMPLETED", { artifacts }) })], { capabilities: {} });
  const run = async (input, task) => (await task.delegate("ask", { peer: "adk", input, output: z.string() })).text;
  const ask = { description: "Asks a peer", effect: "read", peers: ["adk"], run };
  const server = await host({ ask }, { peers: { adk: { url, effect: "read", unsigned: true } } });
  expect((await (await server.as()).send()).artifacts[0].parts).toEqual([{ text: ANSWER }]);
});
