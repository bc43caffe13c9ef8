/** A stream that is resumed at any event gives the same events, wherever its chunks are stored at that moment. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SCALE, SEED } from "../../support/fuzz.js";
import { spawnServer } from "../../support/process.js";
import { wordFor } from "../../support/push.js";
import { collect, textOf } from "../../support/rest.js";
import { rows } from "../../support/restore.js";
import { host, latch } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { ARTIFACTS, HOLDING, scriptedAgent } from "./agent.js";
import { beside, expectSame, expectToResume, follow, recordOf, setBufferTimes, textFrom } from "./support.js";

const NAMES = Object.keys(ARTIFACTS);
const [HOLD, PAUSE] = [{ kind: "hold" }, { kind: "pause" }];
const chunk = (text, more = {}) => ({ kind: "chunk", to: "plain", text, ...more });

const TEXTS = [
  "",
  " ",
  "\0",
  "\n",
  "\r\n\n",
  '"',
  "\\",
  '"]\n[0,',
  "0",
  "1 2",
  "é",
  "😀",
  "\ud83d",
  "\ude00",
  "\u2028",
];
const texts = fc.array(fc.oneof(fc.constantFrom(...TEXTS), fc.string({ unit: "binary", maxLength: 4 })), {
  minLength: 1,
  maxLength: 4,
});
const actions = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.tuple(fc.constantFrom(...NAMES), texts).map(([to, all]) => all.map((text) => chunk(text, { to }))),
  },
  { weight: 3, arbitrary: fc.constant([PAUSE]) },
  fc.constantFrom([{ kind: "progress" }], [{ kind: "step" }]),
);
const part = fc.array(actions, { minLength: 3, maxLength: 8 }).map((lists) => lists.flat());
const scripts = fc.tuple(part, part).map(([before, after]) => [...before, HOLD, ...after]);

/** Every odd text, in a row of the buffer and then in one write with others. */
const ODD = [chunk("a"), ...TEXTS.flatMap((text) => [PAUSE, chunk(text)]), HOLD, ...TEXTS.map((text) => chunk(text))];
/** Passes the limits on the size of a folded entry, of a buffer and of a log row. */
const LARGE = [...[..."abcdefghij"].flatMap((text) => [chunk(text, { repeat: 30_000 }), PAUSE]), HOLD, chunk("z")];
/** Passes the limits on the number of chunks in a folded entry, in a buffer and in a log row. */
const LONG = [chunk("a"), PAUSE, chunk("b", { count: 2100 }), chunk("cd", { count: 2100 }), HOLD, chunk("z")];

const scriptText = (script, name) =>
  script
    .flatMap((action) => (action === HOLD ? chunk(`soon to be ${HOLDING}`) : action))
    .map(({ to, text, repeat = 1, count = 1 }) => (to === name ? text.repeat(repeat * count) : ""))
    .join("");

async function expectText(caller, id, events) {
  const { artifacts } = await caller.get(id);
  for (const artifact of artifacts) expect(textOf(artifact)).toBe(textFrom(events, artifact.artifactId));
  expect(artifacts.length).toBe(new Set(events.flatMap((e) => e.artifactUpdate?.artifact.artifactId ?? [])).size);
}

/** Starts a script, and waits until it holds with chunks in its buffer. */
async function startHeld(server, script) {
  const live = await follow((await server.as()).stream(JSON.stringify(script)));
  await live.got(HOLDING);
  expect((await recordOf(server, live.id)).events).toBeLessThan(live.events.at(-1).id);
  return live;
}

describe.each(STORES)("a stream on %s", (kind) => {
  /** One node, or two on PostgreSQL. The tasks run on the first. */
  async function cluster() {
    setBufferTimes();
    const holds = new Map();
    const agent = scriptedAgent((id) => holds.set(id, holds.get(id) ?? latch()).get(id));
    const keys = { cluster: { poll: "60s" } };
    const server = await host(agent, { kind, ...keys });
    const nodes = kind === "sqlite" ? [server] : [server, await beside(server, agent, keys)];
    const release = (id) =>
      holds
        .set(id, holds.get(id) ?? latch())
        .get(id)
        .open();
    return { server, release, callers: await Promise.all(nodes.map((node) => node.as())) };
  }

  async function check({ server, release, callers }, script) {
    const live = await startHeld(server, script);
    const { id, events } = live;
    for (const caller of callers) {
      await expectText(caller, id, events);
      await expectToResume(caller, id, events);
    }

    // These stay open while the chunks are folded. The nodes take turns, and so do streams that open meanwhile.
    const resume = (after) => follow(callers[after % callers.length].subscribe(id, after)).then((it) => [after, it]);
    const resumed = await Promise.all([1, ...events.map((event) => event.id)].map(resume));
    const held = events.at(-1).id;
    release(id);
    for (let after = held + 1; wordFor(events[after - 3]) !== "COMPLETED"; after++) {
      await live.until((event) => event.id === after);
      resumed.push(resume(after));
    }
    for (const [after, stream] of await Promise.all(resumed)) {
      expect(await stream.ended).toBeUndefined();
      expectSame(stream.events, events.slice(after - 1), `after event ${after}`);
    }

    for (const name of NAMES) expect(textFrom(events, name)).toBe(scriptText(script, name));
    await expectText(callers.at(-1), id, events);
    await expectToResume(callers.at(-1), id, events);
  }

  test("resumes at every event while its chunks are buffered, while they are folded and after its end", async () => {
    const nodes = await cluster();
    const property = fc.asyncProperty(scripts, (script) => check(nodes, script));
    await fc.assert(property, { seed: SEED, numRuns: 2 + 2 * SCALE, examples: [[ODD], [LARGE]], endOnFailure: true });
  }, 120_000);

  test("of thousands of chunks resumes on both sides of each limit", async () => {
    const { server, release, callers } = await cluster();
    const { id, events, ended } = await startHeld(server, LONG);
    release(id);
    await ended;
    expect(textFrom(events, "plain")).toBe(scriptText(LONG, "plain"));
    const log = await rows(server.config.store, "SELECT output FROM task_log WHERE output IS NOT NULL");
    const folded = log.flatMap(({ output }) => JSON.parse(`[${output}]`)).filter((entry) => entry.folded);
    expect(folded.filter((entry) => entry.folded.count === 1000).length).toBeGreaterThan(1);
    const ids = folded.flatMap(({ event }) => [event - 1, event]);
    await expectToResume(callers.at(-1), id, events, { ids, limit: 3 });
    await expectToResume(callers.at(-1), id, events, { ids: [1] });
  });

  test("resumes at every event after kill -9 with chunks in the buffer", async () => {
    const dying = await spawnServer(new URL("agent.js", import.meta.url), { kind, cluster: { lease: "60s" } });
    const all = [ODD, ...fc.sample(scripts, { seed: SEED + 1, numRuns: 2 * SCALE })];
    const cut = await Promise.all(all.map((script) => startHeld(dying, script)));
    await dying.kill();

    const server = await beside(
      dying,
      scriptedAgent(() => {}),
    );
    const caller = await server.as();
    if (kind === "postgres") {
      // The dead node still has its lease, so these come from its rows.
      for (const { id, events } of cut) {
        await expectText(caller, id, events);
        await expectToResume(caller, id, events);
      }
      const { node } = await recordOf(server, cut[0].id);
      await rows(server.config.store, `UPDATE nodes SET expires_at = 0 WHERE id = '${node}'`);
    }

    for (const [index, { id, events: seen }] of cut.entries()) {
      const events = [...seen, ...(await collect(caller.subscribe(id, seen.at(-1).id))).slice(1)];
      expect(wordFor(events.at(-1))).toBe("COMPLETED");
      for (const name of NAMES) expect(textFrom(events, name)).toBe(scriptText(all[index], name));
      await expectToResume(caller, id, events);
    }
  }, 120_000);
});
