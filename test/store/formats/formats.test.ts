/**
 * Every store that was ever released must go on opening. To add the samples of the present format:
 *
 *     MAKE_SAMPLES=1 npx vitest run test/store/formats -t "made now" && npx biome format --write test/store/formats
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { verifyAudit } from "../../../src/audit/verify.js";
import { CURRENT_FORMAT } from "../../../src/store/migrations/index.js";
import { vaultOf } from "../../support/gate.js";
import { scratchFolder } from "../../support/loopback.js";
import { configs, sink } from "../../support/push.js";
import { restCaller, textOf } from "../../support/rest.js";
import { host } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { OPERATOR, OWNER, sampleAgent } from "./agent.js";
import { contentsOf, FORMATS, makeSample, withUnknownEffect } from "./make.js";

const SAMPLES = fileURLToPath(new URL("samples", import.meta.url));

async function expectWhole(kind, stem) {
  const { madeAt, secret, key, tasks, contents } = JSON.parse(readFileSync(`${stem}.json`, "utf8"));
  const { create, load, extension } = FORMATS[kind];
  const store = await create();
  await load(store, `${stem}.${extension}`);
  vi.setSystemTime(madeAt + 1000);
  onTestFinished(() => void vi.useRealTimers());

  const [ran, receiver] = [[], await sink()];
  const server = await host(sampleAgent(ran), { store, secret, egress: { allow: [receiver.url] } });
  const [owner, operator] = [await server.as(OWNER), await server.as(OPERATOR)];
  const vault = await vaultOf(server);
  const before = await verifyAudit(vault);
  expect(before.blocks).toBeGreaterThan(4);

  expect((await operator.call("GET", "/_legate/overview")).restore).toBeUndefined();

  // A later version may add fields to what it shows.
  expect(await contentsOf(server, tasks)).toMatchObject(withUnknownEffect(contents));
  expect((await restCaller(() => server.url, key).call("GET", "/_legate/me")).caller.agent).toBe("keyed");
  for (const [skill, id] of Object.entries(tasks)) expect((await owner.send({ skill, messageId: skill })).id).toBe(id);

  // The sample's receiver is gone, and not allowed here. Given a new one, its webhook keeps its place in the events.
  await owner.call("POST", configs(tasks.ask), { id: "hook", url: receiver.url });
  expect(textOf((await owner.send({ taskId: tasks.ask, text: "Bo" })).artifacts[0])).toBe("load done for Bo");
  await receiver.got(["WORKING", "load done for Bo", "COMPLETED"]);

  await operator.call("POST", `/_legate/approvals/${contents.approvals.approvals[0].id}/approve`);
  expect(textOf((await owner.until(tasks.pay, "COMPLETED")).artifacts[0])).toBe("pay done");
  const finding = { happened: false, note: "Checked" };
  const settled = await operator.call("POST", `/_legate/tasks/${tasks.lose}/settle`, finding);
  expect([settled.outcome, ran]).toEqual(["failed_before_effect", ["pay"]]);

  await server.close();
  expect([before.problems, (await verifyAudit(vault, before.heads)).problems]).toEqual([[], []]);
}

describe.each(STORES)("a store on %s", (kind) => {
  const present = `${kind}-${CURRENT_FORMAT}`;
  const stems = readdirSync(SAMPLES).flatMap((name) => new RegExp(`^${kind}-\\d+(?=\\.json$)`).exec(name) ?? []);

  test("that is made now opens whole, and goes on with its tasks", async () => {
    const stem = join(process.env.MAKE_SAMPLES ? SAMPLES : scratchFolder(), present);
    await makeSample(kind, stem);
    await expectWhole(kind, stem);
  });

  test("has a sample of the present format", () => expect(stems).toContain(present));

  test.each(stems)("from the sample %s opens whole, and goes on with its tasks", (stem) =>
    expectWhole(kind, join(SAMPLES, stem)),
  );
});
