import { connect } from "legate/client";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually, sink } from "../support/push.js";
import { collect } from "../support/rest.js";
import { host } from "../support/server.js";
import { guarded, NO_AGENTS } from "../support/upstream.js";
import { olderClient, olderServer, said, WORDS, wordFor } from "../support/v03.js";

// The official servers log every error that they answer with.
for (const method of ["error", "warn"]) vi.spyOn(console, method).mockImplementation(() => {});

const COMPLETED = "TASK_STATE_COMPLETED";

describe("a 1.0 client, through the gateway, to the official 0.3 server", () => {
  async function fronting({ card = {}, protocols = undefined } = {}) {
    const upstream = await olderServer(card);
    const peers = { older: { url: upstream.url, effect: "read", unsigned: true, protocols } };
    const server = await host(NO_AGENTS, { peers, gateway: { older: {} } });
    async function as(claims = {}) {
      const client = await connect(server.url, { token: await server.issuer.token(claims) });
      onTestFinished(() => client.close());
      return client;
    }
    return { ...upstream, logs: server.logs, as, client: await as() };
  }

  test("sends parts once, however often it repeats them, and keeps its task to itself", async () => {
    const { client, as, received } = await fronting();
    const parts = [{ text: "héllo" }, { data: [1, 2] }, { data: { a: 1 }, metadata: { b: 2 } }];
    const { state, task } = await client.send(parts, { messageId: "m" });
    expect([state, task.artifacts[0].parts]).toEqual([COMPLETED, parts]);
    expect((await client.send(parts, { messageId: "m" })).task.id).toBe(task.id);
    expect(received).toHaveLength(1);
    expect((await collect(client.list())).map(({ id }) => id)).toEqual([task.id]);
    await expect((await as({ agent: "other" })).get(task.id)).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
  });

  test.each([true, false])("gets chunks and answers a question, where streaming is %s", async (streaming) => {
    const { client } = await fronting({ card: { capabilities: { streaming } } });
    expect(await client.stream("count").result()).toMatchObject({ state: COMPLETED, text: WORDS.join("") });
    const asked = await client.send("ask");
    expect(asked).toMatchObject({ state: "TASK_STATE_INPUT_REQUIRED", statusText: "Your name?" });
    expect(await client.answer(asked, "Ada")).toMatchObject({ state: COMPLETED, text: "Hello Ada" });
  });

  test("cancels the task upstream", async () => {
    const { client, received, canceled } = await fronting();
    const { task } = await client.send("hold", { returnImmediately: true });
    await eventually(() => expect(received).toHaveLength(1));
    expect((await client.cancel(task.id)).status.state).toBe("TASK_STATE_CANCELED");
    await eventually(() => expect(canceled).toHaveLength(1));
  });

  test("tells the operator what to set when the card misstates its version", async () => {
    const { client, logs } = await fronting({ card: { protocolVersion: "1.0" } });
    expect((await client.send("hi")).state).not.toBe(COMPLETED);
    expect(logs.join()).toContain("If it speaks 0.3, set protocols");
  });

  test("is not served if the peer's entry turns 0.3 off", async () => {
    await expect(fronting({ protocols: ["1.0"] })).rejects.toThrow('add "0.3" to protocols');
  });
});

describe("the official 0.3 client, through the gateway, to the official 1.0 server", () => {
  async function fronting(keys = {}) {
    const { server, upstream } = await guarded(keys);
    return { upstream, client: await olderClient(server.url, await server.issuer.token()) };
  }

  test("sends, and answers a question", async () => {
    const { client, upstream } = await fronting();
    const asked = await client.sendMessage({ message: said("ask") });
    expect(asked.status).toMatchObject({
      state: "input-required",
      message: { parts: [{ kind: "text" }, { kind: "data" }] },
    });
    const done = await client.sendMessage({ message: said("red", { taskId: asked.id }) });
    expect([done.status.state, done.artifacts.at(-1).parts]).toEqual([
      "completed",
      [{ kind: "text", text: "echo red" }],
    ]);
    expect(new Set(upstream.headers.map((headers) => headers["a2a-version"]))).toEqual(new Set(["1.0"]));
  });

  test("streams, and gets webhooks that the upstream does not have", async () => {
    const receiver = await sink();
    const { client, upstream } = await fronting({ egress: { allow: [receiver.url] } });
    upstream.release();
    const configuration = { pushNotificationConfig: { url: receiver.url } };
    const events = await collect(client.sendMessageStream({ message: said("hold"), configuration }));
    expect(events.flatMap(({ artifact }) => artifact?.parts.map(({ text }) => text) ?? []).join("")).toBe(
      WORDS.join(""),
    );
    expect(wordFor(events.at(-1))).toBe("completed!");
    await eventually(() =>
      expect(receiver.taken.at(-1).event).toMatchObject({ kind: "task", status: { state: "completed" } }),
    );
  });
});
