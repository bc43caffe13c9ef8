import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "legate/client";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { collect } from "../support/mock-agent.js";
import { BINDINGS, LARGE, startLegate, startOfficial, WORDS } from "../support/sdk-servers.js";

// The official server logs every error that it answers with.
for (const method of ["error", "warn"]) vi.spyOn(console, method).mockImplementation(() => {});

const COMPLETED = "TASK_STATE_COMPLETED";
const textsOf = (events) => events.map((event) => event.artifactUpdate?.artifact.parts[0].text).filter(Boolean);

describe.each([
  ["Legate", startLegate],
  ["the official server", startOfficial],
])("against %s", (name, start) => {
  let server;
  let receiver;
  beforeAll(async () => {
    const hooks = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
    await once(hooks, "listening");
    receiver = `http://127.0.0.1:${hooks.address().port}`;
    server = await start({ egress: { allow: [receiver] } });
    return async () => {
      await server.close();
      hooks.close().closeAllConnections();
    };
  });

  describe.each(BINDINGS)("over %s", (binding) => {
    let client;
    const hanging = async () => (await client.send("hang", { returnImmediately: true })).task;
    beforeAll(async () => {
      client = await connect(server.url, { token: server.token, bindings: [binding] });
    });
    afterAll(() => client.close());

    test("the card tells the binding, and whether sends can be repeated", () => {
      expect(client.interface.protocolBinding).toBe(binding);
      expect(client.repeatsSafely).toBe(name === "Legate");
    });

    test("one call gives text, data, a message or a rejection", async () => {
      expect(await client.send("héllo 🌍")).toMatchObject({ state: COMPLETED, text: "echo héllo 🌍" });
      expect((await client.send("data")).data).toEqual({ sum: 3 });
      expect(await client.send("hi", { skill: "greet" })).toMatchObject({ text: "hello", task: undefined });
      expect(await client.send("reject")).toMatchObject({ state: "TASK_STATE_REJECTED", statusText: "Not today" });
    });

    test("a stream gives each chunk, and folds them into the task", async () => {
      const stream = client.stream("count");
      expect(textsOf(await collect(stream))).toEqual(WORDS);
      expect(await stream.result()).toMatchObject({ state: COMPLETED, text: WORDS.join("") });
      expect((await client.stream("hi", { skill: "greet" }).result()).text).toBe("hello");
    });

    test("a large data part arrives whole", async () => {
      const { data } = await client.stream("large", { accept: ["application/json"] }).result();
      expect(JSON.stringify(data)).toBe(JSON.stringify(LARGE));
    });

    test("a question is answered afterwards, by a callback, or in a stream", async () => {
      const asked = await client.send("ask");
      expect(asked).toMatchObject({ state: "TASK_STATE_INPUT_REQUIRED", statusText: "Your name?" });
      expect((await client.wait(asked.task.id)).state).toBe("TASK_STATE_INPUT_REQUIRED");
      expect((await client.answer(asked, "Ada")).text).toBe("Hello Ada");
      expect((await client.send("ask", { onQuestion: () => "Bo" })).text).toBe("Hello Bo");
      const { task } = await client.stream("ask").result();
      expect((await client.stream("Cy", { taskId: task.id }).result()).text).toBe("Hello Cy");
    });

    test.each([undefined, 20])("a started task is waited for, with pollEvery %s", async (pollEvery) => {
      const { task } = await client.send("count", { returnImmediately: true });
      expect((await client.wait(task.id, { pollEvery })).text).toBe(WORDS.join(""));
      expect((await client.wait(task.id, { pollEvery })).state).toBe(COMPLETED);
    });

    test("a watched task is canceled", async () => {
      const { id } = await hanging();
      const watching = client.watch(id);
      await watching[Symbol.asyncIterator]().next();
      expect((await client.cancel(id)).status.state).toBe("TASK_STATE_CANCELED");
      expect((await watching.result()).state).toBe("TASK_STATE_CANCELED");
    });

    test("tasks are read, and listed across pages", async () => {
      const { task } = await client.send("a");
      const { contextId } = task;
      const ids = [task.id];
      for (const text of ["b", "c"]) ids.push((await client.send(text, { contextId })).task.id);
      expect((await client.get(task.id, { historyLength: 0 })).artifacts).toEqual(task.artifacts);
      expect((await collect(client.list({ contextId, pageSize: 2 }))).map(({ id }) => id).sort()).toEqual(ids.sort());
    });

    test("the extended card is read, or refused where the card has none", async () => {
      const reading = client.extendedCard();
      if (client.card.capabilities.extendedAgentCard) expect((await reading).name).toBe("Helper");
      else await expect(reading).rejects.toMatchObject({ code: "UNSUPPORTED_OPERATION" });
    });

    test("webhooks are registered, or refused where the card has none", async () => {
      const { task } = await client.send("ask");
      const adding = client.addWebhook(task.id, { url: receiver });
      if (!client.card.capabilities.pushNotifications) {
        return expect(adding).rejects.toMatchObject({ code: "PUSH_NOTIFICATION_NOT_SUPPORTED" });
      }
      const { id } = await adding;
      expect((await client.getWebhook(task.id, id)).url).toContain(receiver);
      expect(await collect(client.listWebhooks(task.id))).toMatchObject([{ id }]);
      await client.removeWebhook(task.id, id);
      expect(await collect(client.listWebhooks(task.id))).toEqual([]);
    });

    test("errors are typed", async () => {
      const missing = { code: "TASK_NOT_FOUND", delivery: "refused", fromAgent: true };
      await expect(client.get("no/such task?")).rejects.toMatchObject(missing);
      await expect(client.wait("missing")).rejects.toMatchObject(missing);
      const { task } = await client.send("done");
      await expect(client.cancel(task.id)).rejects.toMatchObject({ code: "TASK_NOT_CANCELABLE" });
    });

    test("a deadline or a signal ends a call, and says whether it may have arrived", async () => {
      const ended = (code, delivery) => ({ code, delivery });
      await expect(client.send("hang", { timeout: 300 })).rejects.toMatchObject(ended("TIMED_OUT", "unknown"));
      await expect(client.send("x", { deadline: new Date(0) })).rejects.toMatchObject(ended("TIMED_OUT", "unsent"));
      await expect(client.send("x", { signal: AbortSignal.abort() })).rejects.toMatchObject(ended("ABORTED", "unsent"));
      const controller = new AbortController();
      const stream = client.stream("hang", { signal: controller.signal });
      await stream[Symbol.asyncIterator]().next();
      controller.abort();
      await expect(stream.result()).rejects.toMatchObject({ ...ended("ABORTED", "unknown"), taskId: stream.task.id });
    });

    test("an answer past the limit is refused", async () => {
      const small = await connect(server.url, { token: server.token, bindings: [binding], maxBytes: 10_000 });
      await expect(small.send("large")).rejects.toMatchObject({ code: "TOO_LARGE", delivery: "unknown" });
      await expect(small.stream("large").result()).rejects.toMatchObject({ code: "TOO_LARGE" });
      await small.close();
      await expect(small.send("x")).rejects.toMatchObject({ code: "CLOSED", delivery: "unsent" });
    });

    if (name === "Legate") {
      test("a stream that was left resumes with each later event once", async () => {
        const stream = client.stream("count");
        for await (const event of stream) if (textsOf([event])[0] === WORDS[1]) break;
        await client.wait(stream.task.id);
        const rest = client.watch(stream.task.id, { lastEventId: stream.lastEventId });
        expect(textsOf(await collect(rest))).toEqual(WORDS.slice(2));
        expect(rest.task.status.state).toBe(COMPLETED);
      });

      test("a stream outlives a restart of the server", async () => {
        const asked = await client.send("ask");
        const watching = client.watch(asked.task.id);
        await watching[Symbol.asyncIterator]().next();
        const rest = collect(watching);
        await server.restart();
        await client.answer(asked, "Di");
        expect((await rest).filter(({ task }) => task)).toEqual([]);
        expect(await watching.result()).toMatchObject({ state: COMPLETED, text: "Hello Di" });
      });

      test("an idempotency key makes two sends one task", async () => {
        const send = async () => (await client.send("once", { idempotencyKey: binding })).task.id;
        expect(await send()).toBe(await send());
      });
    }
  });
});
