import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { webhookReceiver } from "../../src/client/index.js";
import { legate } from "../support/command.js";
import { loopback } from "../support/loopback.js";
import { spawnServer } from "../support/process.js";
import { eventually, hooked, sink } from "../support/push.js";
import { collect } from "../support/rest.js";
import { POSTGRES, STORES } from "../support/stores.js";

const AGENT = fileURLToPath(new URL("agent.ts", import.meta.url));
const QUICK = { cluster: { lease: 1500, poll: 100 }, push: { backoff: 50, maxBackoff: 200 } };

const streamed = async (caller, id) => (await collect(caller.subscribe(id, 1))).map(({ id, ...event }) => event);

/** A receiver on the helper. It drops connections while it is `down`, and `afterEvent` can hold its answer back. */
async function helped() {
  const self = { down: false, dropped: 0, events: [], afterEvent: async () => {}, helper: undefined };
  const { url } = await loopback(async (request, response) => {
    if (self.down) {
      self.dropped++;
      return request.destroy();
    }
    const { status, body, event } = await self.helper.receive({ headers: request.headers, body: request });
    if (event) self.events.push(event);
    if (event) await self.afterEvent();
    response.writeHead(status).end(body);
  });
  const webhookFor = async (caller) => {
    self.helper = webhookReceiver({ url, keys: await caller.call("GET", "/.well-known/jwks.json") });
    return hooked(await self.helper.create());
  };
  return Object.assign(self, { url, webhookFor });
}

test.each(STORES)(
  "on %s, an outage and two kill -9s lose no event, and each is handed over once",
  async (kind) => {
    const receiver = await helped();
    const server = await spawnServer(AGENT, { kind, ...QUICK, egress: { allow: [receiver.url] } });
    const caller = await server.as();
    receiver.down = true;
    const { id } = await caller.send("Count", await receiver.webhookFor(caller));
    await eventually(() => expect(receiver.dropped).toBeGreaterThan(1));
    await server.restart("SIGKILL");

    // The second comes after the receiver has taken an event, and before the sender has heard so.
    const killed = new Promise((resolve) => {
      receiver.afterEvent = async () => receiver.events.length === 10 && resolve(await server.kill());
    });
    receiver.down = false;
    await killed;
    await server.start();
    const all = await streamed(caller, id);
    expect(all.length).toBeGreaterThan(30);
    await eventually(() => expect(receiver.events).toEqual(all));
  },
  60_000,
);

test.runIf(POSTGRES)(
  "delivery runs apart, in one process at a time, and another takes over from a dead one",
  async () => {
    const receiver = await helped();
    const push = { ...QUICK.push, deliver: false };
    const keys = { ...QUICK, push, publicUrl: "https://agent.test", egress: { allow: [receiver.url] } };
    const server = await spawnServer(AGENT, { kind: "postgres", ...keys });
    const caller = await server.as();
    const { id } = await caller.send("Count", await receiver.webhookFor(caller));
    const all = await streamed(caller, id);
    expect(receiver.events).toEqual([]);

    receiver.afterEvent = () => new Promise((answer) => receiver.events.length !== 5 && answer());
    const first = legate(server.folder, "push", "deliver", AGENT);
    await eventually(() => expect(receiver.events).toHaveLength(5));
    const second = legate(server.folder, "push", "deliver", AGENT);
    await second.printed(/Delivering/);
    // Past the lease, which the first keeps renewing while it waits for its answer.
    await new Promise((resolve) => setTimeout(resolve, 1800));
    expect(receiver.events).toHaveLength(5);
    first.child.kill("SIGKILL");
    await eventually(() => expect(receiver.events).toEqual(all));
    second.child.kill("SIGTERM");
    expect((await second.ended).code).toBe(0);
  },
  60_000,
);

test("an operator lists and replays dead letters beside a running server", async () => {
  const receiver = await sink(() => 410);
  const server = await spawnServer(AGENT, { ...QUICK, egress: { allow: [receiver.url] } });
  const { id } = await (await server.as()).send("Count", hooked({ url: receiver.url }));
  const run = (...args) => legate(server.folder, "push", ...args).ended;
  await eventually(async () =>
    expect(JSON.parse((await run("list")).stdout)).toMatchObject({ taskId: id, attempts: 1 }),
  );
  receiver.answer = () => 200;
  expect(JSON.parse((await run("replay", "--all")).stdout)).toEqual({ replayed: 1 });
  await eventually(() => expect(receiver.words().at(-1)).toBe("COMPLETED"));
}, 60_000);
