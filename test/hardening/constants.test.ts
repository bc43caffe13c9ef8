import { skill } from "legate";
import { expect, test } from "vitest";
import { host } from "../support/server.js";

const x = (length) => "x".repeat(length);
const reading = (more) => skill({ description: "A skill", effect: "read", ...more });
const actors = (count) => (count ? { sub: `agent-${count}`, act: actors(count - 1) } : undefined);

test.each([
  ["tenant", 128, (length) => ({ tenant: x(length) })],
  ["user", 512, (length) => ({ user: x(length) })],
  ["scope", 256, (length) => ({ scopes: [x(length)] })],
  ["list of scopes", 1000, (count) => ({ scopes: Array.from({ length: count }, (_, index) => `s${index}`) })],
  ["chain", 16, (count) => ({ user: "u", act: actors(count) })],
])("a token's %s is taken at its limit, and refused far past it", async (_, limit, claimsOf) => {
  const server = await host({ echo: reading({ run: (text) => text }) });
  await expect((await server.as(claimsOf(limit * 2))).list()).rejects.toMatchObject({ status: 401 });
  expect((await (await server.as(claimsOf(limit))).list()).tasks).toEqual([]);
});

test.each([
  ["a status message", 65_536, (task, size) => task.progress(x(size))],
  ["a step's name", 256, (task, size) => task.step(x(size), () => 1)],
  ["a step's nesting", 200, (task, size) => task.step("s", () => JSON.parse("[".repeat(size) + "]".repeat(size)))],
])("%s is taken at its limit, and far past it fails only its task", async (_, limit, use) => {
  const run = async (text, task) => void (await use(task, Number(text)));
  const caller = await (await host({ use: reading({ run }) })).as();
  expect((await caller.send(`${limit * 100}`)).status.state).toBe("TASK_STATE_FAILED");
  expect((await caller.send(`${limit}`)).status.state).toBe("TASK_STATE_COMPLETED");
});

test("a reply is given just under 4 MiB, and refused past it", async () => {
  const caller = await (await host({ say: reading({ reply: (text) => x(Number(text)) }) })).as();
  await expect(caller.send("20000000")).rejects.toMatchObject({ status: 500 });
  expect((await caller.send("4190000")).parts[0].text).toHaveLength(4_190_000);
});

test("a page of large tasks ends early, and the next one goes on", async () => {
  const caller = await (await host({ make: reading({ run: () => x(17 * 2 ** 20) }) })).as();
  for (let count = 0; count < 3; count++) await caller.send();
  const first = await caller.list("?includeArtifacts=true");
  const second = await caller.list(`?pageToken=${first.nextPageToken}`);
  expect([first.tasks.length, second.tasks.length, second.nextPageToken]).toEqual([2, 1, ""]);
});
