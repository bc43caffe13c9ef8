import { skill } from "legate";
import { connect } from "legate/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { legate, project } from "../../support/command.js";
import { mcpClient } from "../../support/mcp.js";
import { asking, done, mockPeer, taskIn } from "../../support/peers.js";
import { host, movableClock } from "../../support/server.js";

const REPLACED = /asks another question/;

/** The first question times out, and a second takes its place. `replace` also shows the second to the task's owner. */
async function changingItsMind() {
  const order = skill({
    description: "Orders",
    effect: "read",
    async run(_, task) {
      const small = await task.ask("small", "Buy one?", { timeout: 60_000 }).catch(() => undefined);
      return small ? `one: ${small}` : `a hundred: ${await task.ask("large", "Buy a hundred?")}`;
    },
  });
  const clock = movableClock();
  const server = await host({ order }, { seams: { clock }, mcp: { endpoint: true } });
  const caller = await server.as();
  async function replace() {
    const [{ id }] = (await caller.list()).tasks;
    clock.advance(61_000);
    await vi.waitFor(async () => expect(JSON.stringify((await caller.get(id)).status)).toContain("a hundred"), 10_000);
  }
  return { url: server.url, token: caller.token, replace };
}

test("the client's answer names the question that it was shown", async () => {
  const { url, token, replace } = await changingItsMind();
  const client = await connect(url, { headers: { authorization: `Bearer ${token}` } });
  onTestFinished(() => client.close());
  const first = await client.send("order");
  await replace();
  await expect(client.answer(first, "yes")).rejects.toThrow(REPLACED);
  expect((await client.answer(await client.get(first.task.id), "no")).text).toBe("a hundred: no");
});

test("the line that legate send prints names the question", async () => {
  const { url, token, replace } = await changingItsMind();
  const send = (...args) => legate(project(), "send", url, "--token", token, ...args).ended;
  const [flags] = /--task \S+ --question \S+/.exec((await send("order")).stderr);
  await replace();
  expect(await send(...flags.split(" "), "yes")).toMatchObject({ code: 1, stderr: expect.stringMatching(REPLACED) });
});

test("legate chat names the question that it printed, and then prints the new one", async () => {
  const { url, token, replace } = await changingItsMind();
  const { child, printed, ended } = legate(project(), "chat", url, "--token", token);
  child.stdin.write("order\n");
  await Promise.any([printed(/Buy one/), printed(/Buy one/, "stderr")]);
  await replace();
  child.stdin.end("yes\n");
  expect(await ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/now asks: Buy a hundred.*another/s) });
});

test("an MCP client is told the question's id, and can name it", async () => {
  const { url, token, replace } = await changingItsMind();
  const client = await mcpClient(url, token);
  const { structuredContent: asked } = await client.callTool({ name: "order", arguments: { input: "order" } });
  const { taskId, question } = asked;
  expect(asked.message).toContain(`question "${question}"`);
  await replace();
  const late = await client.callTool({ name: "legate_task", arguments: { taskId, question, answer: "yes" } });
  expect(late.structuredContent).toMatchObject({ state: "refused", message: expect.stringMatching(REPLACED) });
});

test("an answer that is passed to a peer names the peer's question", async () => {
  const message = { messageId: "m", role: "ROLE_AGENT", parts: [{ text: "Sure?" }] };
  const status = {
    state: "TASK_STATE_INPUT_REQUIRED",
    message: { ...message, metadata: { legate: { question: "q_1" } } },
  };
  const waiting = taskIn("INPUT_REQUIRED", { status });
  const peer = await mockPeer(({ body }) => (body ? { task: body.message.taskId ? done() : waiting } : waiting));
  const caller = await (await host({ ask: asking() }, { peers: { peer: peer.entry } })).as();
  const { id } = await caller.send();
  expect((await caller.send({ taskId: id, text: "yes" })).status.state).toBe("TASK_STATE_COMPLETED");
  const answer = peer.requests.find(({ body }) => body?.message.taskId);
  expect(answer.body.message.metadata.legate.question).toBe("q_1");
});
