import { expect, test } from "vitest";
import { collect, textOf } from "../../support/rest.js";
import { host } from "../../support/server.js";
import { resultOf, stateOf } from "../../support/skills.js";
import agent from "./agent.js";

const connect = async () => (await host(agent)).as();

test("the conformance agent does what the start of the newest message's id says", async () => {
  const caller = await connect();
  const send = (prefix, taskId?) => caller.send({ messageId: `tck-${prefix}-1`, taskId });
  expect(textOf(await send("message-response"))).toBe("Direct message response");
  expect(resultOf(await send("artifact-file-url"))).toHaveProperty("url");
  expect(resultOf(await send("artifact-file"))).toHaveProperty("raw");
  expect(stateOf(await send("reject-task"))).toBe("REJECTED");

  const { id } = await send("input-required");
  expect(stateOf(await send("input-required", id))).toBe("INPUT_REQUIRED");
  expect(resultOf(await send("artifact-data", id)).data).toEqual({ key: "value", count: 42 });
});

test("in AUTH_REQUIRED a task takes messages, and its stream stays open until the credential comes", async () => {
  const caller = await connect();
  const stream = await caller.stream({ messageId: "tck-auth-required-1" });
  const { id } = (await stream.next()).value.task;
  await caller.until(id, "AUTH_REQUIRED");
  expect(stateOf(await caller.send({ messageId: "tck-auth-required-2", taskId: id }))).toBe("AUTH_REQUIRED");
  await caller.request("POST", `/_legate/tasks/${id}/credentials/sign-in`, { credential: "a-long-token" });
  const states = (await collect(stream)).flatMap(({ statusUpdate }) => stateOf(statusUpdate) ?? []);
  expect(states).toEqual(["WORKING", "AUTH_REQUIRED", "WORKING", "COMPLETED"]);
});
