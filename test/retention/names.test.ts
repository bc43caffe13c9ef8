import { skill } from "legate";
import { describe, expect, it } from "vitest";
import { StoredKeys } from "../../src/gate/identity/stored-keys.js";
import { erase, planErasure, planReapply } from "../../src/retention/erase.js";
import { addControl } from "../../src/store/controls.js";
import { beside } from "../support/files.js";
import { eventually } from "../support/push.js";
import { DAY, keeping, tablesWith } from "../support/retention.js";
import { host, latch } from "../support/server.js";
import { STORES } from "../support/stores.js";

const eraseAlice = (deployment) =>
  erase(deployment, planErasure(deployment, { kind: "user", tenant: "acme", user: "alice-name" }));

describe.each(STORES)("an erasure on %s", (kind) => {
  it("takes the name out of blocks, which still hold", async () => {
    const { server, deployment, count } = await keeping({ kind });
    for (let round = 0; round < 2; round++) {
      await addControl(deployment, "acme", { kind: "caller", user: "alice-name" });
      await addControl(deployment, "*", { kind: "caller", agent: "chat", user: "alice-name" });
      await addControl(deployment, "acme", { kind: "caller", user: "bob-name" });
      await eraseAlice(deployment);
    }
    expect(await tablesWith(deployment, "alice")).toEqual([]);
    expect(await tablesWith(deployment, "bob-name")).toEqual(["controls", "pseudonyms"]);
    expect(await count("controls")).toBe(3);

    await server.restart();
    const status = async (tenant, client_id, sub) =>
      (await server.as({ tenant, client_id, sub })).send({ skill: "echo" }).then(
        () => 200,
        ({ status }) => status,
      );
    expect([await status("acme", "app", "alice-name"), await status("other", "chat", "alice-name")]).toEqual([
      403, 403,
    ]);
    expect([await status("other", "app", "alice-name"), await status("acme", "chat", "carol")]).toEqual([200, 200]);
  });

  it("takes the name out of API keys that have ended, and lists those that work", async () => {
    const { deployment } = await keeping({ kind });
    const keys = new StoredKeys({ ...deployment, environment: deployment.config.environment });
    const create = (user) => keys.create({ tenant: "acme", agent: "app", user, scopes: [] });
    const [revoked, working, other] = [await create("alice-name"), await create("alice-name"), await create("bob")];
    for (const { id } of [revoked, other]) await keys.revoke(await keys.get(id));
    const erased = await eraseAlice(deployment);
    // Keys made in one millisecond are listed in any order.
    const users = Object.fromEntries((await keys.list()).map(({ id, user }) => [id, user]));
    expect(users).toStrictEqual({ [revoked.id]: undefined, [working.id]: "alice-name", [other.id]: "bob" });
    expect(erased.keys).toEqual([working.id]);
  });

  it("is not undone by a reply that was under way", async () => {
    const erased = latch();
    let begun = 0;
    const reply = (text) => ++begun && erased.then(() => text);
    const server = await host({ slow: skill({ description: "Slow", effect: "read", reply }) }, { kind });
    const { deployment } = await beside(server.config);
    const sends = ["alice", "bob"].map(async (name) =>
      (await server.as({ user: `${name}-name` })).send(`${name}-text`),
    );
    await eventually(() => expect(begun).toBe(2));
    await eraseAlice(deployment);
    erased.open();
    await Promise.all(sends);
    expect(await tablesWith(deployment, "alice")).toEqual([]);
    expect(await tablesWith(deployment, "bob-text")).toEqual(["replies"]);
  });
});

it("a name goes with the last audit record and reply that need it", async () => {
  const { server, deployment, sweepAfter } = await keeping({ retention: { tenants: { acme: { replies: "500d" } } } });
  await (await server.as({ user: "alice-name" })).send({ skill: "reply" });
  await sweepAfter(499 * DAY);
  expect(await tablesWith(deployment, "alice-name")).toEqual(["pseudonyms"]);
  await sweepAfter(3 * DAY);
  expect(await tablesWith(deployment, "alice-name")).toEqual([]);
});

it("replies that an erasure, applied again, has left can still be erased", async () => {
  const { server, deployment, read } = await keeping();
  const { erasures } = planErasure(deployment, { kind: "user", tenant: "acme", user: "alice-name" });
  await (await server.as({ user: "alice-name" })).send({ skill: "reply", text: "alice-text" });
  const [before] = await read("SELECT pseudonym FROM pseudonyms");
  expect((await erase(deployment, await planReapply(deployment, erasures))).removed.replies).toBe(0);
  expect(await read("SELECT pseudonym FROM pseudonyms")).not.toContainEqual(before);
  await eraseAlice(deployment);
  expect(await tablesWith(deployment, "alice")).toEqual([]);
});
