/** Tasks that a release left waiting go on. The samples are made as formats.test.ts says. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CURRENT_FORMAT } from "../../../src/store/migrations/index.js";
import { scratchFolder } from "../../support/loopback.js";
import { dataOf, done, mockPeer } from "../../support/peers.js";
import { textOf } from "../../support/rest.js";
import { movableClock } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { OPERATOR, OWNER } from "./agent.js";
import { FORMATS } from "./make.js";
import { hostWaiting, makeWaitingSample } from "./waiting.js";

const SAMPLES = fileURLToPath(new URL("samples", import.meta.url));

async function expectToGoOn(kind, stem) {
  const { madeAt, secret, tasks } = JSON.parse(readFileSync(`${stem}.json`, "utf8"));
  const { create, load, extension } = FORMATS[kind];
  const store = await create();
  await load(store, `${stem}.${extension}`);
  vi.setSystemTime(madeAt + 5000);
  onTestFinished(() => void vi.useRealTimers());

  const [ran, clock, peer] = [[], movableClock(), await mockPeer(() => done())];
  const server = await hostWaiting({ ran, peer, store, secret, seams: { clock } });
  const [owner, operator] = [await server.as(OWNER), await server.as(OPERATOR)];
  const resultOf = async (name) => dataOf(await owner.until(tasks[name], "COMPLETED"));
  // The sample's peer is gone, so an operator accepts the one that stands in for it.
  await vi.waitFor(async () => {
    const { peers } = await operator.call("GET", "/_legate/peers");
    await operator.call("POST", "/_legate/peers/peer/approve", { change: peers[0].change.id });
  }, 15_000);
  clock.advance(60_000);
  expect(await resultOf("delegation")).toEqual({ risk: 1 });
  expect(peer.requests.map(({ path }) => path)).toEqual([expect.stringContaining("/tasks/t1")]);

  await owner.send({ taskId: tasks.question, data: { size: 42 } });
  expect(await resultOf("question")).toEqual({ size: 42 });

  await owner.call("POST", textOf((await owner.get(tasks.callback)).artifacts[0]), { shipped: true });
  expect(await resultOf("callback")).toEqual({ shipped: true });

  const { approvals } = await operator.call("GET", "/_legate/approvals");
  for (const { id } of approvals) await operator.call("POST", `/_legate/approvals/${id}/approve`);
  expect(await resultOf("approval")).toEqual({ paid: true });
  expect(await resultOf("wipe")).toEqual(approvals.find(({ skill }) => skill === "wipe").args);

  await (await server.as({ ...OWNER, scopes: ["legate.cancel"] })).cancel(tasks.canceled);
  await owner.until(tasks.canceled, "CANCELED");
  clock.advance(3_600_000);
  expect(await resultOf("sleep")).toEqual({ slept: true });
  expect(ran).toEqual(["pay", "release"]);
}

describe.each(STORES)("waiting tasks on %s", (kind) => {
  const pattern = new RegExp(`^waiting-${kind}-\\d+(?=\\.json$)`);

  test("that are made now go on", async () => {
    const stem = join(process.env.MAKE_SAMPLES ? SAMPLES : scratchFolder(), `waiting-${kind}-${CURRENT_FORMAT}`);
    await makeWaitingSample(kind, stem);
    await expectToGoOn(kind, stem);
  });

  test.each(readdirSync(SAMPLES).flatMap((name) => pattern.exec(name) ?? []))("from the sample %s go on", (stem) =>
    expectToGoOn(kind, join(SAMPLES, stem)),
  );
});
