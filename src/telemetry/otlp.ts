/** The SDK that Legate starts for itself, where it is given a collector. */
import { setTimeout as sleep } from "node:timers/promises";
import { context, ProxyTracerProvider, propagation, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { ExportResultCode, W3CTraceContextPropagator } from "@opentelemetry/core";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  type SpanExporter,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import type { Logger } from "pino";
import type { Egress } from "../egress/index.js";
import { exportRequest } from "./otlp-json.js";

export interface OtlpSettings {
  /** The collector's base URL. */
  endpoint: string;
  headers: Record<string, string>;
  plaintext: boolean;
  service?: string | undefined;
  sample: number;
  /** Milliseconds for one request to the collector. */
  timeout: number;
}

/** The statuses that OTLP says are worth another try. */
const TRANSIENT = new Set([429, 502, 503, 504]);
const RETRY_MS = [250, 1000];

export function startOtlp(settings: OtlpSettings, { egress, log }: { egress: Egress; log: Logger }) {
  const { endpoint, plaintext, timeout, service, sample } = settings;
  const url = `${endpoint.replace(/\/(v1\/traces)?$/, "")}/v1/traces`;
  const collector = egress.configured(url, { plaintext, timeout });
  const headers = { ...settings.headers, "content-type": "application/json" };
  let closing = false;
  let failing = false;

  /** Gives what went wrong, if anything did. */
  async function post(body: string, tries = 0): Promise<string | undefined> {
    const reply = await collector.request(url, { method: "POST", headers, body }).catch((error: Error) => error);
    if (!(reply instanceof Error) && reply.status < 300) return undefined;
    const transient = reply instanceof Error || TRANSIENT.has(reply.status);
    if (!transient || closing || tries === RETRY_MS.length)
      return reply instanceof Error ? reply.message : `The collector answered ${reply.status}`;
    await sleep(RETRY_MS[tries]);
    return post(body, tries + 1);
  }

  const underWay = new Set<Promise<void>>();
  const exporter: SpanExporter = {
    export(spans, done) {
      const posting = post(exportRequest(spans)).then((problem) => {
        if (problem && !failing) log.warn({ problem }, "could not export spans, which are dropped until that works");
        failing = problem !== undefined;
        underWay.delete(posting);
        done({ code: failing ? ExportResultCode.FAILED : ExportResultCode.SUCCESS });
      });
      underWay.add(posting);
    },
    async shutdown() {},
  };

  const provider = new TracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "legate" }))
      .merge(detectResources({ detectors: [envDetector] }))
      .merge(service ? resourceFromAttributes({ "service.name": service }) : null),
    sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(sample) }),
    spanProcessors: [new BatchSpanProcessor({ exporter, scheduledDelayMillis: 1000, maxQueueSize: 8192 })],
  });
  const withdraw = offer(provider);
  return {
    provider,
    /** Sends what is left. A collector that is away delays this by one timeout, and does not fail it. */
    async close(): Promise<void> {
      closing = true;
      withdraw();
      await provider.shutdown().catch(() => {});
      await Promise.all(underWay);
    },
  };
}

/**
 * Lets handlers' own instrumentation export through the provider. The API keeps the first of each thing that it is
 * given, so an application's SDK stays in place. Gives the function that takes the provider back.
 */
function offer(provider: TracerProvider): () => void {
  // These two hold nothing of one server's, and others in the process may come to rely on them.
  context.setGlobalContextManager(new AsyncLocalStorageContextManager());
  propagation.setGlobalPropagator(new W3CTraceContextPropagator());
  const global = trace.getTracerProvider();
  const vacant = global instanceof ProxyTracerProvider && !global.getDelegateTracer("legate");
  return vacant && trace.setGlobalTracerProvider(provider) ? () => trace.disable() : () => {};
}
