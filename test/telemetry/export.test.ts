import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import { skill } from "legate";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseConfig } from "../../src/config/index.js";
import { TRACING } from "../support/loading.js";
import { spawnServer } from "../support/process.js";
import { host } from "../support/server.js";
import { CALLER, names, receiver, TOKEN, TRACE, traced } from "./support.js";

const reading = (run) => skill({ description: "Read", effect: "read", run });
const echo = reading((text) => text);
const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 20 });

describe("the exporter", () => {
  test("posts JSON with the configured headers, and tries again while the collector is busy", async () => {
    const statuses = [503];
    const collector = await receiver(() => statuses.pop() ?? 200);
    const server = await host({ echo }, { telemetry: collector.telemetry({ headers: { "x-api-key": "k" } }) });
    await (await server.as()).send();
    await eventually(() => expect(names(collector.spans).sort()).toEqual(["SendMessage", "run echo"]));
    const sent = { path: "/v1/traces", headers: { "x-api-key": "k", "content-type": "application/json" } };
    expect(collector.requests).toMatchObject([sent, sent]);
    const [{ startTimeUnixNano, endTimeUnixNano }] = collector.spans;
    expect(Math.abs(Number(startTimeUnixNano) / 1e6 - Date.now())).toBeLessThan(60_000);
    expect(BigInt(endTimeUnixNano)).toBeGreaterThan(BigInt(startTimeUnixNano));
  });

  test("that is refused fails neither a task nor the stop, and says so", async () => {
    const collector = await receiver(() => 401);
    const server = await host({ echo }, { telemetry: collector.telemetry() });
    expect((await (await server.as()).send()).status.state).toBe("TASK_STATE_COMPLETED");
    await server.close();
    expect(server.logs.filter((line) => line.includes("The collector answered 401"))).toHaveLength(1);
  });

  test("samples new traces, follows a caller's choice, and ignores a malformed header", async () => {
    const collector = await receiver();
    const server = await host({ echo }, { telemetry: collector.telemetry({ sample: "0" }) });
    const caller = await server.as();
    for (const traceparent of [`00-${"1".repeat(32)}-${CALLER}-00`, "00-nonsense", `00-${"0".repeat(32)}-${CALLER}-01`])
      await caller.send("hi", { headers: { traceparent } });
    await caller.send("hi", traced);
    await server.close();
    expect(collector.spans.map(({ traceId }) => traceId)).toEqual([TRACE, TRACE]);
  });

  test("marks a failed step and run as errors, and a caller's mistake as none", async () => {
    const collector = await receiver();
    const broken = reading((_, task) => task.step("load", () => Promise.reject(new RangeError("no"))));
    const server = await host({ broken }, { telemetry: collector.telemetry() });
    const caller = await server.as();
    await caller.send();
    await expect(caller.get("absent")).rejects.toMatchObject({ status: 404 });
    await server.close();
    const ends = collector.spans.map(({ name, status, attributes }) => [name, status.code, attributes["error.type"]]);
    expect(ends.sort()).toEqual([
      ["GetTask", 0, undefined],
      ["SendMessage", 0, undefined],
      ["run broken", 2, "failed_before_effect"],
      ['task.step("load")', 2, "RangeError"],
    ]);
    expect(collector.named("GetTask")[0].attributes["legate.result"]).toBe("TASK_NOT_FOUND");
  });

  test("ends the span of a call that a stop cuts off", async () => {
    const collector = await receiver();
    const entered = vi.fn(() => new Promise(() => {}));
    const server = await host(
      { hang: reading((_, task) => task.step("wait", entered)) },
      { telemetry: collector.telemetry() },
    );
    await (await server.as()).start();
    await eventually(() => expect(entered).toHaveBeenCalled());
    await server.close();
    expect(collector.named('task.step("wait")')).toMatchObject([{ attributes: { "legate.unfinished": true } }]);
  });
});

test("an application's own SDK gets the spans, with its handler's nested under the run", async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter })] }));
  context.setGlobalContextManager(new AsyncLocalStorageContextManager());
  onTestFinished(() => trace.disable());
  const own = reading(async () => {
    await new Promise(setImmediate);
    trace.getTracer("app").startSpan("query").end();
  });
  const server = await host({ own }, { telemetry: { traces: true } });
  await (await server.as()).send("hi", traced);
  await server.close();
  const spans = Object.fromEntries(exporter.getFinishedSpans().map((span) => [span.name, span]));
  expect(spans.query.parentSpanContext).toEqual(spans["run own"].spanContext());
  expect(spans.query.spanContext().traceId).toBe(TRACE);
});

test("without traces, no OpenTelemetry code is loaded, and without metrics none of Legate's own", async () => {
  async function loaded(telemetry) {
    const server = await spawnServer(new URL("../cluster/agent.js", import.meta.url), { nodeArgs: TRACING, telemetry });
    await (await server.as()).list();
    return [...new Set((await server.kill()).stderr.match(/dist\/telemetry|@opentelemetry/g))].sort();
  }
  const all = await Promise.all([{}, { metrics: { token: TOKEN } }, { traces: true }].map(loaded));
  expect(all).toEqual([[], ["dist/telemetry"], ["@opentelemetry", "dist/telemetry"]]);
});

describe("the configuration", () => {
  test.each([
    [{ metrics: true }, "needs either a token"],
    [{ metrics: {} }, "needs either a token"],
    [{ metrics: { token: TOKEN, public: true } }, "needs either a token"],
    [{ metrics: { token: "short" } }, "16 or more"],
    [{ otlp: { endpoint: "collector:4318" } }, "must be an http"],
    [{ otlp: { endpoint: "http://collector.example:4318" } }, "plaintext: true"],
    [{ otlp: { endpoint: "https://collector.example", sample: "10%" } }, "from 0 to 1"],
  ])("refuses %j", (telemetry, advice) => {
    expect(() => parseConfig({ telemetry })).toThrow(advice);
  });

  test("takes quoted values, and its own output", () => {
    const otlp = { endpoint: "https://collector.example", sample: "0.25" };
    const { telemetry } = parseConfig({ telemetry: { otlp, metrics: { public: "true" } } });
    expect(telemetry).toMatchObject({ otlp: { sample: 0.25 }, metrics: { public: true } });
    expect(parseConfig({ telemetry }).telemetry).toEqual(telemetry);
  });
});
