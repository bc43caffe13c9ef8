import { describe, expect, test } from "vitest";
import { createEgress } from "../../src/egress/index.js";
import { loopback } from "../support/loopback.js";
import {
  answer,
  artifact,
  at,
  cardFor,
  chunk,
  collect,
  drop,
  events,
  mockAgent,
  open,
  SAFE,
  status,
  task,
} from "../support/mock-agent.js";

const done = answer({ task: task("COMPLETED") });
const unavailable = { error: { code: 503, status: "UNAVAILABLE", message: "Draining" } };
const notFound = { error: { code: -32001, message: "No such task" } };
const paths = ({ requests }) => requests.map(({ path }) => path);

describe("a send", () => {
  test.each([drop, answer(unavailable, 503), answer("<html>", 502)])(
    "that may have arrived is repeated only where the card says that it is safe (%#)",
    async (fault) => {
      const unsafe = await mockAgent([fault, done]);
      await expect((await open(unsafe.url)).send("hi")).rejects.toMatchObject({ delivery: "unknown" });
      expect(unsafe.requests).toHaveLength(1);

      const safe = await mockAgent([fault, done], SAFE);
      expect((await (await open(safe.url)).send("hi")).state).toBe("TASK_STATE_COMPLETED");
      expect(safe.requests[1].body).toEqual(safe.requests[0].body);
    },
  );

  test("that was rate limited is repeated, unless the pause outlasts the deadline", async () => {
    const mock = await mockAgent([answer("", 429), done, answer("", 429, { "retry-after": "20" })]);
    const client = await open(mock.url);
    await client.send("hi");
    await expect(client.send("hi", { timeout: 10_000 })).rejects.toMatchObject({
      code: "RATE_LIMITED",
      delivery: "refused",
    });
    expect(mock.requests).toHaveLength(3);
  });

  test("stays unknown when a later attempt is refused", async () => {
    const client = await open((await mockAgent([drop, answer("", 403)], SAFE)).url);
    await expect(client.send("hi")).rejects.toMatchObject({ code: "PERMISSION_DENIED", delivery: "unknown" });
  });

  test.each(["JSONRPC", "GRPC"])("that found nobody listening is unsent, over %s", async (binding) => {
    const gone = await loopback(() => {});
    await gone.stop();
    const client = await open({ card: cardFor("", { supportedInterfaces: [at(gone.url, binding)] }), retries: 0 });
    await expect(client.send("hi")).rejects.toMatchObject({ code: "UNREACHABLE", delivery: "unsent" });
    const headers = { "x-note": "a\r\nb" };
    await expect(client.send("hi", { headers })).rejects.toMatchObject({ code: "INVALID_OPTION", delivery: "unsent" });
  });

  test("carries the version, the interface's tenant, headers and fresh credentials, through a given transport", async () => {
    const mock = await mockAgent([drop, done], SAFE);
    mock.card.supportedInterfaces = [at(`${mock.url}/v1/`, "HTTP+JSON", { tenant: "a b" })];
    const egress = createEgress({ resolve: async () => [] });
    let asked = 0;
    const client = await open(mock.url, {
      transport: (origin) => egress.configured(origin),
      credentials: () => ({ Authorization: `Bearer ${++asked}` }),
      headers: { "X-One": "1", "X-Two": "1" },
      extensions: ["urn:a", "urn:b"],
    });
    await client.send("hi", { headers: { "x-two": "2", "A2A-Version": "0.3" } });
    expect(mock.cardRequests[0].headers).not.toHaveProperty("authorization");
    expect(mock.requests[1]).toMatchObject({
      path: "/v1/a%20b/message:send",
      headers: {
        "a2a-version": "1.0",
        "a2a-extensions": "urn:a,urn:b",
        authorization: "Bearer 2",
        "x-one": "1",
        "x-two": "2",
      },
    });
    await egress.close();
    await expect(client.get("t1", { retries: 0 })).rejects.toMatchObject({ code: "UNREACHABLE" });
  });

  test("that is answered while the task still works waits for it", async () => {
    const mock = await mockAgent([
      answer({ task: task("WORKING") }),
      events({ task: task("WORKING") }, status("FAILED")),
    ]);
    expect((await (await open(mock.url)).send("hi")).state).toBe("TASK_STATE_FAILED");
  });
});

describe("a stream", () => {
  test("resumes after its last event, and gives each event once", async () => {
    const mock = await mockAgent(
      [
        events([1, { task: task("WORKING") }], [2, chunk("a")], unavailable),
        drop,
        events({ task: task("COMPLETED") }, [2, chunk("a")], [3, chunk("b")], [4, status("COMPLETED")]),
      ],
      SAFE,
    );
    const stream = (await open(mock.url)).stream("hi");
    expect(await collect(stream)).toEqual([{ task: task("WORKING") }, chunk("a"), chunk("b"), status("COMPLETED")]);
    expect((await stream.result()).text).toBe("ab");
    expect(mock.requests.map(({ headers }) => headers["last-event-id"])).toEqual([undefined, "2", "2"]);
  });

  test("that cannot be resumed starts again from a whole task", async () => {
    const snapshot = task("WORKING", { artifacts: [artifact({ text: "ab" })] });
    const mock = await mockAgent([
      events([1, { task: task("WORKING") }], [2, chunk("a")]),
      events([1, { task: snapshot }], [2, chunk("c")], [3, status("COMPLETED")]),
    ]);
    const stream = (await open(mock.url)).stream("hi");
    expect(await collect(stream)).toContainEqual({ task: snapshot });
    expect((await stream.result()).text).toBe("abc");
    expect(mock.requests[1].headers).not.toHaveProperty("last-event-id");
  });

  test("asks for the task when a subscription says that it is gone", async () => {
    const mock = await mockAgent([events(notFound), answer(task("INPUT_REQUIRED"))]);
    expect((await (await open(mock.url)).wait("t1")).state).toBe("TASK_STATE_INPUT_REQUIRED");
    expect(paths(mock)).toEqual(["/tasks/t1:subscribe", "/tasks/t1"]);
  });

  test("polls an agent that does not stream, and gives only changes", async () => {
    const working = answer(task("WORKING"));
    const mock = await mockAgent([working, working, answer(task("COMPLETED"))], { capabilities: {} });
    expect(await collect((await open(mock.url)).watch("t1"))).toEqual([
      { task: task("WORKING") },
      { task: task("COMPLETED") },
    ]);
    expect(paths(mock)).toEqual(Array(3).fill("/tasks/t1"));
  });

  test("with no event is no success, and is not sent again", async () => {
    const mock = await mockAgent([events()]);
    const failure = { code: "STREAM_ENDED", delivery: "unknown" };
    await expect((await open(mock.url)).stream("hi").result()).rejects.toMatchObject(failure);
    expect(mock.requests).toHaveLength(1);
  });

  test("fails, naming its task, when the agent stays out of reach", async () => {
    const client = await open((await mockAgent([events({ task: task("WORKING") }), drop])).url);
    const failure = { code: "UNREACHABLE", delivery: "unknown", taskId: "t1" };
    await expect(client.stream("hi", { reconnectFor: 50 }).result()).rejects.toMatchObject(failure);
  });
});
