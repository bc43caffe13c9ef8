/** Streams that a release stored resume at every event. The samples are made as formats.test.ts says. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { CURRENT_FORMAT } from "../../../src/store/migrations/index.js";
import { scriptedAgent } from "../../engine/chunks/agent.js";
import { expectToResume, textFrom } from "../../engine/chunks/support.js";
import { wordFor } from "../../support/push.js";
import { collect, textOf } from "../../support/rest.js";
import { rows } from "../../support/restore.js";
import { host } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { OWNER } from "./agent.js";
import { FORMATS } from "./make.js";
import { makeStreamSample } from "./stream.js";

const SAMPLES = fileURLToPath(new URL("samples", import.meta.url));

describe.each(STORES)("streams on %s", (kind) => {
  const pattern = new RegExp(`^stream-${kind}-\\d+(?=\\.json$)`);
  const stems = readdirSync(SAMPLES).flatMap((name) => pattern.exec(name) ?? []);

  test.runIf(process.env.MAKE_SAMPLES)("that are made now become a sample", () =>
    makeStreamSample(kind, join(SAMPLES, `stream-${kind}-${CURRENT_FORMAT}`)),
  );

  test.each(stems)("from the sample %s resume at every event", async (stem) => {
    const { madeAt, secret, streams } = JSON.parse(readFileSync(join(SAMPLES, `${stem}.json`), "utf8"));
    const { create, load, extension } = FORMATS[kind];
    const store = await create();
    await load(store, join(SAMPLES, `${stem}.${extension}`));
    // The killed node's lease has ended, whatever the database's clock says.
    if (kind === "postgres") await rows(store, "UPDATE nodes SET expires_at = 0");
    vi.setSystemTime(madeAt + 60_000);
    onTestFinished(() => void vi.useRealTimers());

    const agent = scriptedAgent(() => {});
    const owner = await (await host(agent, { store, secret })).as(OWNER);
    for (const [{ task }, ...seen] of Object.values(streams)) {
      const events = [...seen, ...(await collect(owner.subscribe(task.id, seen.at(-1).id))).slice(1)];
      expect(wordFor(events.at(-1))).toBe("COMPLETED");
      await expectToResume(owner, task.id, events);
      const { artifacts } = await owner.get(task.id);
      expect(artifacts.map(textOf)).toEqual(["plain", "page", "table"].map((name) => textFrom(seen, name)));
    }
  });
});
