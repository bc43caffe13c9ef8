import { skill } from "legate";
import { expect, test } from "vitest";
import { MetricRegistry } from "../../src/telemetry/prometheus.js";
import { paying } from "../support/effects.js";
import { ECHOED, eventually, pushing } from "../support/push.js";
import { restCaller } from "../support/rest.js";
import { agentOf, host, latch } from "../support/server.js";
import { scrape, TOKEN } from "./support.js";

const telemetry = { metrics: { token: TOKEN } };
const reading = (run) => skill({ description: "Read", effect: "read", run });
const echo = reading((text) => text);

test("metrics are absent by default, and open only to the scraper's token unless they are made public", async () => {
  const [off, guarded, open] = await Promise.all(
    [{}, telemetry, { metrics: { public: true } }].map((telemetry) => host({ echo }, { telemetry })),
  );
  const status = async ({ url }, token?) =>
    (await fetch(`${url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} })).status;
  const admin = await guarded.issuer.token({ scopes: ["legate.admin", "legate.view"] });
  expect([await status(off), await status(open)]).toEqual([404, 200]);
  expect([await status(guarded), await status(guarded, admin), await status(guarded, TOKEN)]).toEqual([401, 401, 200]);
});

test("requests, refusals, tasks and commits are counted, and a repeated send makes no second task", async () => {
  const server = await host({ echo, broken: reading(() => Promise.reject(new Error("no"))) }, { telemetry });
  const caller = await server.as();
  for (const messageId of ["a", "a", "b"]) await caller.send({ skill: "echo", messageId });
  await caller.send({ skill: "broken" });
  await caller.get("absent").catch(() => {});
  await restCaller(() => server.url, undefined)
    .send()
    .catch(() => {});
  const send = 'agent="Test",operation="SendMessage",binding="HTTP+JSON"';
  const samples = await scrape(server);
  expect(samples).toMatchObject({
    [`legate_requests_total{${send},result="OK"}`]: 4,
    [`legate_requests_total{${send},result="UNAUTHENTICATED"}`]: 1,
    'legate_requests_total{agent="Test",operation="GetTask",binding="HTTP+JSON",result="TASK_NOT_FOUND"}': 1,
    [`legate_request_duration_seconds_bucket{${send},le="+Inf"}`]: 4,
    'legate_tasks_total{agent="Test",skill="echo",outcome="completed"}': 2,
    'legate_tasks_total{agent="Test",skill="broken",outcome="failed_before_effect"}': 1,
    'legate_task_duration_seconds_count{agent="Test",skill="echo"}': 2,
    legate_commit_failures_total: 0,
  });
  expect(samples.legate_commit_writes_sum).toBeGreaterThanOrEqual(6);
});

test("gauges follow running tasks and open streams", async () => {
  const held = latch();
  const server = await host({ hold: reading(() => held) }, { telemetry });
  const gauges = async () => {
    const samples = await scrape(server);
    return ["running_tasks", "open_streams"].map((name) => samples[`legate_${name}{agent="Test"}`]);
  };
  const stream = await (await server.as()).stream();
  await stream.next();
  expect(await gauges()).toEqual([1, 1]);
  held.open();
  await eventually(async () => expect(await gauges()).toEqual([0, 0]));
});

test("approvals and effects are counted", async () => {
  const pay = paying((to, task) => task.effect("pay", { args: { to }, run: () => "paid" }));
  const server = await host({ pay }, { telemetry });
  const [caller, approver] = [await server.as(), await server.as({ agent: "ops", scopes: ["legate.approve"] })];
  for (const [decision, state] of Object.entries({ approve: "COMPLETED", deny: "REJECTED" })) {
    const { id, metadata } = await caller.send();
    await approver.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/${decision}`, {});
    await caller.until(id, state);
  }
  expect(await scrape(server)).toMatchObject({
    'legate_approvals_total{agent="Test",skill="pay",decision="approved"}': 1,
    'legate_approvals_total{agent="Test",skill="pay",decision="denied"}': 1,
    'legate_effects_total{agent="Test",skill="pay",status="started"}': 1,
    'legate_effects_total{agent="Test",skill="pay",status="happened"}': 1,
  });
});

test("webhook deliveries are counted by result", async () => {
  const statuses = [500];
  const { receiver, server, send } = await pushing({ answer: () => statuses.pop() ?? 200, telemetry });
  await send();
  await receiver.got(ECHOED);
  await eventually(async () =>
    expect(await scrape(server)).toMatchObject({
      'legate_webhook_deliveries_total{agent="Test",result="failed"}': 1,
      'legate_webhook_deliveries_total{agent="Test",result="delivered"}': ECHOED.length,
    }),
  );
});

test("no series comes of a caller's choice of tenant, skill, method or path", async () => {
  const server = await host({ echo, other: echo }, { telemetry });
  async function seriesAfter(word) {
    const caller = await server.as({ tenant: word, agent: word });
    await caller.send({ skill: "echo" });
    await Promise.allSettled([
      caller.send({ skill: word }),
      caller.get(word),
      caller.call("GET", `/${word}`),
      caller.call("POST", "/rpc", { jsonrpc: "2.0", id: 1, method: word }),
    ]);
    return Object.keys(await scrape(server));
  }
  const first = await seriesAfter("one");
  expect(await seriesAfter("two")).toEqual(first);
});

test("one scrape covers all the agents of a process", async () => {
  const agents = ["a", "b"].map((name) => agentOf({ echo }, { name }));
  const server = await host(Object.assign(agents, { major: 1 }), { telemetry });
  expect(await scrape(server)).toMatchObject({
    'legate_running_tasks{agent="a"}': 0,
    'legate_running_tasks{agent="b"}': 0,
  });
});

test("buckets are cumulative and hold their bound, and labels are escaped", () => {
  const registry = new MetricRegistry();
  const histogram = registry.histogram("size", "Sizes.", [1, 5])({ of: 'a"\\\n' });
  for (const value of [1, 2, 9]) histogram.observe(value);
  expect(registry.text()).toBe(String.raw`# HELP size Sizes.
# TYPE size histogram
size_bucket{of="a\"\\\n",le="1"} 1
size_bucket{of="a\"\\\n",le="5"} 2
size_bucket{of="a\"\\\n",le="+Inf"} 3
size_sum{of="a\"\\\n"} 12
size_count{of="a\"\\\n"} 3
`);
});
