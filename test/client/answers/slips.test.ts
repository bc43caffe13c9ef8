/** Fields that only describe an answer are mended or dropped. The rest make it invalid. */
import { describe, expect, test } from "vitest";
import { answer, artifact, at, mockAgent, open, task } from "../../support/mock-agent.js";

const said = (more = {}) => ({ messageId: "m", role: "ROLE_AGENT", parts: [{ text: "Done" }], ...more });
const done = (more = {}) => task("COMPLETED", { artifacts: [artifact({ text: "Order 7 has shipped" })], ...more });
const withStatus = (more) => done({ status: { state: "TASK_STATE_COMPLETED", ...more } });
const withArtifact = (more) => done({ artifacts: [{ ...done().artifacts[0], ...more }] });

async function read(sent) {
  const slips = [];
  const client = await open((await mockAgent([answer({ task: sent })])).url, { onSlip: (slip) => slips.push(slip) });
  return { ...(await client.send("hi")), slips };
}

describe("an answer", () => {
  test.each([
    ["2030-01-31T12:00:00.123456", "2030-01-31T12:00:00.123456Z"],
    ["2030-01-31 12:00:00+01:00", "2030-01-31T11:00:00.000Z"],
    ["2030-01-31T12:00:00+0100", "2030-01-31T11:00:00.000Z"],
    ["yesterday", undefined],
    [1896091200, undefined],
  ])("with the time %j has the time %j", async (timestamp, mended) => {
    const { text, task, slips } = await read(withStatus({ timestamp }));
    expect([text, task.status.timestamp]).toEqual(["Order 7 has shipped", mended]);
    expect(slips).toEqual([{ field: "TaskStatus.timestamp", problem: expect.stringContaining("RFC 3339") }]);
  });

  test.each([
    ["Task.metadata", done({ metadata: [] })],
    ["Task.history", done({ history: [said({ parts: [{}] })] })],
    ["Message.messageId", withStatus({ message: said({ messageId: undefined }) })],
    ["Message.role", withStatus({ message: said({ role: "assistant" }) })],
    ["Message.extensions", withStatus({ message: said({ extensions: "urn:a" }) })],
    ["Artifact.name", withArtifact({ name: 7 })],
    ["Part.metadata", withArtifact({ parts: [{ text: "Order 7 has shipped", metadata: "" }] })],
  ])("is read in spite of a bad %s, which is reported", async (field, sent) => {
    expect(await read(sent)).toMatchObject({ text: "Order 7 has shipped", slips: [{ field }] });
  });

  test.each([
    ["task.id", done({ id: 7 })],
    ["task.contextId", done({ contextId: 7 })],
    ["task.status.state", withStatus({ state: "done" })],
    ["task.artifacts[0].artifactId", withArtifact({ artifactId: undefined })],
    ["task.artifacts[0].parts[0].text", withArtifact({ parts: [{ text: 7 }] })],
    ["task.artifacts[0].parts[0].mediaType", withArtifact({ parts: [{ text: "a", mediaType: 7 }] })],
    ["task.history[0].parts[0]", done({ artifacts: [], history: [said({ parts: [{}] })] })],
  ])("is refused for a bad %s", async (field, sent) => {
    await expect(read(sent)).rejects.toMatchObject({ code: "INVALID_ANSWER", message: expect.stringContaining(field) });
  });
});

test("a 0.3 stream needs no kinds or context id, and may have its request's id as text and end with [DONE]", async () => {
  const parts = [{ type: "text", text: "Order 7 has shipped" }];
  const results = [
    { id: "t1", status: { state: "working" } },
    { taskId: "t1", artifact: { artifactId: "a", parts } },
    { taskId: "t1", status: { state: "completed", message: { role: "assistant", parts } } },
  ];
  const lines = [...results.map((result) => JSON.stringify({ jsonrpc: "2.0", id: "1", result })), "[DONE]"];
  const body = lines.map((line) => `data: ${line}\n\n`).join("");
  const mock = await mockAgent([answer(body, 200, { "content-type": "text/event-stream" })]);
  mock.card.supportedInterfaces = [at(mock.url, "JSONRPC", { protocolVersion: "0.3" })];
  expect((await (await open(mock.url)).stream("hi").result()).text).toBe("Order 7 has shipped");
  expect(mock.requests).toHaveLength(1);
});
