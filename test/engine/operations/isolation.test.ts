import { describe, expect, test } from "vitest";
import { z } from "zod";
import { OPERATIONS } from "../../../src/protocol/operations.js";
import { createIssuer } from "../../support/issuer.js";
import { message, textOf } from "../../support/rest.js";
import { host } from "../../support/server.js";
import { asking, EVERYWHERE, echo, reading, resultOf, stateOf, untilAborted, writing } from "../../support/skills.js";
import { ALL_BINDINGS, wireCaller } from "../../support/wire.js";

const OWNER = { tenant: "acme", agent: "desk", user: "ada", scopes: ["orders.read"] };
const STRANGERS = [{ tenant: "rival" }, { agent: "other" }, { user: "bob" }, { user: undefined }].map((change) => ({
  ...OWNER,
  // Legate's own scopes open nobody else's task on the protocol's operations.
  scopes: [...OWNER.scopes, "legate.cancel", "legate.view", "legate.admin"],
  ...change,
}));
const guarded = { ...asking, scopes: OWNER.scopes };

/** A request for every row of the table, aimed at a task wherever its schema can name one. */
function aimedAt(id) {
  return Object.values(OPERATIONS).map(({ name, request }) => {
    const values = { id, taskId: id, message: message({ taskId: id }), url: "http://127.0.0.1:1/hook" };
    const fields = request.fields.map((field) => field.jsonName).filter((field) => field in values);
    return [name, Object.fromEntries(fields.map((field) => [field, values[field]]))];
  });
}

/** Everything that a caller can tell from an answer. */
const seen = ({ results, error, status, text, headers: { date, ...headers } }) => ({
  results,
  error: error && { ...error, message: error.message },
  status,
  text,
  headers,
});

describe.each(EVERYWHERE)("isolation on %s and %s", (kind, binding) => {
  async function start(skills, keys = {}) {
    const server = await host(skills, { kind, ...ALL_BINDINGS, ...keys });
    const as = (claims) => wireCaller(server, binding, claims);
    return { server, as, owner: await as(OWNER) };
  }

  test("no operation works without a credential, or with another tenant in the request", async () => {
    const { as, owner } = await start({ guarded });
    const task = await owner.send();
    const [nobody, rival] = [await as(null), await as(STRANGERS[0])];
    for (const [name, request] of aimedAt(task.id)) {
      const { results, error, headers } = await nobody.attempt(name, request);
      expect([results, error.code, headers["www-authenticate"]], name).toEqual([
        [],
        "UNAUTHENTICATED",
        expect.stringContaining("Bearer"),
      ]);
      const claimed = await rival.attempt(name, { ...request, tenant: "acme" });
      expect(claimed, name).toMatchObject({ results: [], error: { code: "PERMISSION_DENIED", field: "tenant" } });
    }
    expect(await owner.get(task.id, { tenant: "acme" })).toEqual(task);
  });

  test.each([
    ["waiting", guarded, "INPUT_REQUIRED"],
    ["running", reading(untilAborted), "WORKING"],
  ])(
    "to another tenant, agent or user, on every operation, a %s task is exactly a missing one",
    async (_, only, state) => {
      const { server, as, owner } = await start({ only }, { deadlines: { drain: 0 } });
      const { id } = await owner.start();
      await (await server.as(OWNER)).until(id, state);
      const task = await owner.get(id);
      const missing = aimedAt(task.id.slice(0, -1) + (task.id.endsWith("0") ? "1" : "0"));
      for (const claims of STRANGERS) {
        const stranger = await as(claims);
        for (const [index, [name, request]] of aimedAt(task.id).entries()) {
          const answer = await stranger.attempt(name, request);
          expect(seen(answer), name).toEqual(seen(await stranger.attempt(...missing[index])));
          expect(JSON.stringify(answer.results), name).not.toContain(task.id);
          if (request.id || request.message) expect(answer.error, name).toBeDefined();
        }
        await expect(stranger.send({ referenceTaskIds: [task.id] })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
        expect(await stranger.list({ contextId: task.contextId })).toMatchObject({ tasks: [], totalSize: 0 });
        expect(await stranger.list()).toMatchObject({ tasks: [], totalSize: 0 });
      }
      expect(await owner.get(task.id)).toEqual(task);
      expect((await owner.start({ referenceTaskIds: [id] })).history[0].referenceTaskIds).toEqual([id]);
    },
  );

  test("the same names from another issuer are another owner", async () => {
    const issuers = [await createIssuer(), await createIssuer({ issuer: "https://other.example.com" })];
    const auth = { issuers: issuers.map(({ config }) => ({ ...config, tenants: ["acme"] })) };
    const { server, owner } = await start({ echo }, { issuer: issuers[0], auth });
    const twin = await wireCaller({ ...server, issuer: issuers[1] }, binding, OWNER);
    await expect(twin.get((await owner.send()).id)).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
  });

  test("a contextId, a messageId and a page token mean nothing to another owner", async () => {
    const recall = reading(async (_, { conversation }) => ({
      key: conversation.id,
      said: (await conversation.history()).filter(({ role }) => role === "ROLE_USER").map(textOf),
    }));
    const { as, owner } = await start({ recall });
    const opening = { contextId: "shared", messageId: "first", text: "private" };
    const first = await owner.send(opening);
    const { key } = resultOf(first).data;
    expect(resultOf(await owner.send({ contextId: "shared" })).data).toEqual({ key, said: ["private"] });
    const { nextPageToken: pageToken } = await owner.list({ pageSize: 1 });

    for (const claims of STRANGERS) {
      const stranger = await as(claims);
      const own = await stranger.send(opening);
      expect(own.id).not.toBe(first.id);
      expect(resultOf(own).data).toEqual({ key: expect.not.stringContaining(key), said: [] });
      await expect(stranger.list({ pageToken })).rejects.toMatchObject({ code: "INVALID_PARAMS", field: "pageToken" });
    }
  });

  test("a skill's scope is needed to start, repeat, read, list, follow and cancel its tasks", async () => {
    const { as, owner } = await start({ guarded, echo });
    const opening = { skill: "guarded", messageId: "first" };
    const [task, open] = [await owner.send(opening), await owner.send({ skill: "echo" })];
    const weaker = await as({ ...OWNER, scopes: [] });
    const attempts = [
      ...aimedAt(task.id).filter(([name]) => /Message$|Task$/.test(name)),
      ["SendMessage", { message: message({ skill: "guarded" }) }],
      ["SendMessage", { message: message(opening) }],
      ["SendMessage", { message: message({ skill: "echo", referenceTaskIds: [task.id] }) }],
    ];
    for (const [name, request] of attempts) {
      const { error, status = 403 } = await weaker.attempt(name, request);
      expect([status, error.code, error.message], name).toEqual([
        403,
        "PERMISSION_DENIED",
        expect.stringContaining("orders.read"),
      ]);
    }
    expect(await weaker.list()).toMatchObject({ tasks: [{ id: open.id }], totalSize: 1 });
    expect(await owner.get(task.id)).toEqual(task);
  });

  test("authorize sees the checked input and the caller, and only true lets a request in", async () => {
    const verdicts = { mine: (caller) => caller.user === "ada", truthy: () => "yes", none() {} };
    const order = reading(({ id }) => id, {
      input: z.object({ id: z.string().trim() }),
      authorize: async ({ id }, caller) => verdicts[id](caller),
    });
    const { as, owner } = await start({ order });
    const bob = await as({ ...OWNER, user: "bob" });
    await expect(bob.send({ data: { id: "mine" } })).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
    for (const id of ["truthy", "none"]) {
      await expect(owner.send({ data: { id } })).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
    }
    await expect(owner.send({ data: { id: "throws" } })).rejects.toMatchObject({ code: "INTERNAL_ERROR" });
    expect(resultOf(await owner.send({ data: { id: " mine " } }))).toEqual({ text: "mine" });
    expect((await owner.list()).totalSize).toBe(1);
  });

  test("canceling a task that writes needs legate.cancel", async () => {
    const { as, owner } = await start({ save: writing(untilAborted) });
    const { id } = await owner.start();
    await expect(owner.cancel(id)).rejects.toThrow("legate.cancel");
    expect(stateOf(await owner.get(id))).toBe("WORKING");
    const canceled = await (await as({ ...OWNER, scopes: ["legate.cancel"] })).cancel(id);
    expect([stateOf(canceled), canceled.metadata.legate.outcome]).toEqual(["CANCELED", "unknown"]);
  });
});
