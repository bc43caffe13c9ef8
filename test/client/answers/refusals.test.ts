/** A refusal names what to change, and that change lets the answer through. */
import { expect, test } from "vitest";
import { legate, project } from "../../support/command.js";
import { answer, artifact, events, mockAgent, open, task } from "../../support/mock-agent.js";

const completing = (...parts) => events({ task: task("COMPLETED", { artifacts: [artifact(...parts)] }) });

test.each([307, 404])("the client and legate send name the endpoint on a %i", async (code) => {
  const { url } = await mockAgent([answer("", code, { location: "/rpc/" })]);
  await expect((await open(url)).send("hi")).rejects.toThrow("set endpoint");
  expect((await legate(project(), "send", url, "hi").ended).stderr).toContain("give --endpoint");
});

test("legate send names --max-bytes, which raises the limit", async () => {
  const { url } = await mockAgent([completing({ text: "Shipped", metadata: { log: "x".repeat(2 ** 24) } })]);
  const send = (...flags) => legate(project(), "send", url, "hi", ...flags).ended;
  expect((await send()).stderr).toContain("Raise --max-bytes");
  expect(await send("--max-bytes", "17MiB")).toMatchObject({ code: 0, stdout: expect.stringContaining("Shipped") });
});

test("legate guard passes a 5 MB answer and an unlisted type of file, given the flags", async () => {
  const picture = { raw: "aGk=", mediaType: "image/png" };
  const { url } = await mockAgent([completing({ text: "x".repeat(5e6) }, picture)]);
  const flags = ["--effect", "read", "--listen", "0", "--max-bytes", "8MiB", "--output-modes", "image/*"];
  const line = await legate(project(), "guard", url, ...flags).printed(/curl .*(\\\n.*)*\n/);
  const [address, token] = [/http:\/\/127\.0\.0\.1:\d+/.exec(line)[0], /Bearer ([^\s"']+)/.exec(line)[1]];
  const { state, text, parts } = await (await open(address, { token })).send("hi");
  expect([state, text.length, parts.at(-1).mediaType]).toEqual(["TASK_STATE_COMPLETED", 5e6, "image/png"]);
});
