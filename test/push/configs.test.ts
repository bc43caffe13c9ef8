import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { configs, ECHOED, eventually, hooked, pushing } from "../support/push.js";
import { STORES } from "../support/stores.js";

describe.each(STORES)("push configurations on %s", (kind) => {
  test("are made, read, paged and deleted, and never show their secrets", async () => {
    const { receiver, caller } = await pushing({ kind });
    const { id: taskId } = await caller.send({ skill: "ask" });
    const { url } = receiver;
    const secrets = { token: "t", authentication: { scheme: "Bearer", credentials: "c" } };
    const a = await caller.call("POST", configs(taskId), { id: "a", url, ...secrets });
    const b = await caller.call("POST", configs(taskId), { url });
    expect(a).toEqual({ id: "a", taskId, url, authentication: { scheme: "Bearer" } });
    expect(await caller.call("GET", configs(taskId, `/${b.id}`))).toEqual(b);

    const first = await caller.call("GET", configs(taskId, "?pageSize=1"));
    const second = await caller.call("GET", configs(taskId, `?pageSize=1&pageToken=${first.nextPageToken}`));
    expect([...first.configs, ...second.configs]).toEqual(expect.arrayContaining([a, b]));
    expect(second.nextPageToken).toBe("");

    for (const _twice of [1, 2]) expect(await caller.call("DELETE", configs(taskId, "/a"))).toEqual({});
    await expect(caller.call("GET", configs(taskId, "/a"))).rejects.toMatchObject({ reason: "TASK_NOT_FOUND" });
    expect((await caller.call("GET", configs(taskId))).configs).toEqual([b]);
  });

  test("are bounded, however many are made at once, and a replacement takes no room", async () => {
    const { receiver, caller } = await pushing({ kind, push: { perTask: 3 } });
    const { id } = await caller.send({ skill: "ask" });
    const make = (name) => caller.call("POST", configs(id), { id: name, url: receiver.url });
    await Promise.all(["a", "a", "a"].map(make));
    const results = await Promise.allSettled(["b", "c", "d", "a"].map(make));
    expect(results.flatMap(({ reason }) => reason?.message ?? [])).toEqual([expect.stringContaining("push.perTask")]);
    expect((await caller.call("GET", configs(id))).configs).toHaveLength(3);
  });

  test("sent again with a retry or a follow-up stay one webhook", async () => {
    const { receiver, caller } = await pushing({ kind });
    const options = (token) => hooked({ url: receiver.url, token });
    await caller.send({ skill: "ask", messageId: "m" }, options("old"));
    const { id } = await caller.send({ skill: "ask", messageId: "m" }, options("old"));
    await receiver.got(["task", "WORKING", "INPUT_REQUIRED"]);
    await caller.send({ taskId: id, text: "Ada" }, options("new"));
    await eventually(() => expect(receiver.words().slice(-2)).toEqual(["Ada", "COMPLETED"]));
    expect(new Set(receiver.taken.map(({ id }) => id.split(".")[0])).size).toBe(1);
    expect(receiver.taken.at(-1).headers["a2a-notification-token"]).toBe("new");
  });
});

test("another caller's task looks like none, to all four operations", async () => {
  const { receiver, server, send } = await pushing();
  const { id } = await send("ask", { id: "a" });
  const stranger = await server.as({ tenant: "other" });
  for (const call of [
    ["POST", configs(id), { url: receiver.url }],
    ["GET", configs(id)],
    ["GET", configs(id, "/a")],
    ["DELETE", configs(id, "/a")],
  ]) {
    await expect(stranger.call(...call)).rejects.toMatchObject({ message: "There is no such task for this caller" });
  }
});

test("policy on making a configuration also holds for one sent with a message", async () => {
  const rules = [{ name: "no-hooks", when: 'action == "a2a.push-config.create" && skill == "echo"', verdict: "deny" }];
  const { receiver, caller, send } = await pushing({ policy: { rules } });
  const { id } = await caller.send({ skill: "echo" });
  await expect(send("echo")).rejects.toMatchObject({ status: 403 });
  expect((await send("ask")).status.state).toBe("TASK_STATE_INPUT_REQUIRED");
  await expect(caller.call("POST", configs(id), { url: receiver.url })).rejects.toMatchObject({ status: 403 });
});

test("a field that cannot be sent is refused by name, and no task is made", async () => {
  const { caller, send } = await pushing();
  for (const [field, config] of [
    ["token", { token: "a\r\nx-more: b" }],
    ["token", { token: "é" }],
    ["token", { token: "a".repeat(4097) }],
    ["authentication.scheme", { authentication: { scheme: "Bearer x" } }],
    ["authentication.credentials", { authentication: { scheme: "Bearer", credentials: "a\n" } }],
    ["url", { url: "hook" }],
  ]) {
    await expect(send("echo", config)).rejects.toThrow(`configuration.taskPushNotificationConfig.${field} `);
  }
  expect((await caller.list()).tasks).toEqual([]);
});

test("the URL's path, the token and the credentials reach neither the store's files nor the log", async () => {
  let failures = 1;
  const { receiver, server, send } = await pushing({ answer: () => (failures-- > 0 ? 500 : 200) });
  const authentication = { scheme: "Bearer", credentials: "hush-credentials" };
  await send("echo", { url: `${receiver.url}/hush-path`, token: "hush-token", authentication });
  await receiver.got(ECHOED);
  const folder = dirname(server.config.store.slice("sqlite:".length));
  const files = readdirSync(folder).filter((name) => /^legate\.db(-wal)?$/.test(name));
  const stored = files.map((name) => readFileSync(join(folder, name), "latin1")).join();
  expect(stored).toContain("hello");
  expect(server.logs.join()).toContain("The receiver answered 500");
  expect(stored + server.logs.join()).not.toContain("hush");
});
