/** Agents that are easier to script event by event than to describe. */
import { expect, test } from "vitest";
import { answer, artifact, chunk, events, mockAgent, open, task } from "../../support/mock-agent.js";
import { host } from "../../support/server.js";
import { NO_AGENTS } from "../../support/upstream.js";

const read = async (...steps) => (await (await open((await mockAgent(steps)).url)).stream("hi").result()).text;
const completed = (...artifacts) => task("COMPLETED", { artifacts });

test("a last Task that leaves out a streamed artifact is compared with the stored task", async () => {
  const sources = { artifactId: "a2", parts: [{ text: "Sources" }] };
  const stream = events({ task: task("WORKING") }, chunk("Shipped"), { task: completed(sources) });
  expect(await read(stream, answer(completed(artifact({ text: "Shipped" }), sources)))).toBe("Shipped\nSources");
});

test("a last Task may replace streamed chunks with a shorter text", async () => {
  const last = { task: completed(artifact({ text: "Shipped" })) };
  expect(await read(events({ task: task("WORKING") }, chunk("Looking "), chunk("it up"), last))).toBe("Shipped");
});

test("a late chunk that repeats the end of the last Task counts if the stored task has it", async () => {
  const stream = events({ task: task("WORKING") }, { task: completed(artifact({ text: "10" })) }, chunk("0"));
  expect(await read(stream, answer(completed(artifact({ text: "100" }))))).toBe("100");
});

test("an error in a stream is passed over if the task goes on to say more", async () => {
  const stream = events({ task: task("WORKING") }, chunk("Order 7 "), { error: { code: 500, message: "Proxy" } });
  expect(await read(stream, answer(completed(artifact({ text: "Order 7 has shipped" }))))).toBe("Order 7 has shipped");
});

test("the gateway finds the question of a stream that holds only a waiting Task", async () => {
  const history = [{ messageId: "q", role: "ROLE_AGENT", parts: [{ text: "Which order?" }] }];
  const { url } = await mockAgent([
    events({ task: task("INPUT_REQUIRED") }),
    answer(task("INPUT_REQUIRED", { history })),
  ]);
  const server = await host(NO_AGENTS, {
    peers: { desk: { url, effect: "read", unsigned: true } },
    gateway: { desk: {} },
  });
  const client = await open(server.url, { token: await server.issuer.token() });
  expect((await client.send("hi")).statusText).toBe("Which order?");
});

test.each([
  ["--auth", answer("", 401)],
  ["--endpoint", answer("", 307, { location: "/rpc/" })],
  ["--no-streaming", events()],
  ["maxBytes", events({ task: completed(artifact({ text: "x".repeat(5000) })) })],
  ["add the type to outputModes", events({ task: completed(artifact({ raw: "aGk=", mediaType: "image/png" })) })],
])("the gateway says %s where that would let the agent's answer through", async (remedy, step) => {
  const desk = { url: (await mockAgent([step])).url, effect: "read", unsigned: true, maxBytes: 4096 };
  const server = await host(NO_AGENTS, { peers: { desk }, gateway: { desk: {} } });
  const client = await open(server.url, { token: await server.issuer.token() });
  expect((await client.send("hi")).statusText).toContain(remedy);
});
