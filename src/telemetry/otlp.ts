/** Starts an OpenTelemetry SDK that exports spans to the collector configured under `telemetry.otlp`. */
import { context, ProxyTracerProvider, propagation, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { ExportResultCode, W3CTraceContextPropagator } from "@opentelemetry/core";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  type ReadableSpan,
  type SpanExporter,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import type { Logger } from "pino";
import type { Egress } from "../egress/index.js";
import { backoff } from "../timing/backoff.js";
import { retry } from "../timing/retry.js";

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

const RETRYABLE = new Set([429, 502, 503, 504]);
const retryDelay = backoff({ base: 500 });

class CollectorError extends Error {
  constructor(readonly status: number) {
    super(`The collector answered ${status}`);
  }
}

export function startOtlp(settings: OtlpSettings, { egress, log }: { egress: Egress; log: Logger }) {
  const { endpoint, plaintext, timeout, service, sample } = settings;
  const url = `${endpoint.replace(/\/(v1\/traces)?$/, "")}/v1/traces`;
  const collector = egress.configured(url, { plaintext, timeout });
  const headers = { ...settings.headers, "content-type": "application/json" };
  let closing = false;
  let failing = false;

  async function post(spans: ReadableSpan[]): Promise<void> {
    const body = JsonTraceSerializer.serializeRequest(spans);
    const attempt = async () => {
      const { status } = await collector.request(url, { method: "POST", headers, body });
      if (status >= 300) throw new CollectorError(status);
    };
    const when = (error: unknown) => !closing && (!(error instanceof CollectorError) || RETRYABLE.has(error.status));
    await retry(attempt, { when, delay: retryDelay, attempts: 3 });
  }

  const inFlight = new Set<Promise<void>>();
  const exporter: SpanExporter = {
    export(spans, done) {
      const posting = post(spans)
        .catch((error: Error) => error.message)
        .then((problem) => {
          if (problem && !failing) log.warn({ problem }, "could not export spans, which are dropped until that works");
          failing = problem !== undefined;
          inFlight.delete(posting);
          done({ code: failing ? ExportResultCode.FAILED : ExportResultCode.SUCCESS });
        });
      inFlight.add(posting);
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
  const unregister = registerGlobally(provider);
  return {
    provider,
    /** Exports the remaining spans. If the collector is down, this takes one timeout and still succeeds. */
    async close(): Promise<void> {
      closing = true;
      unregister();
      await provider.shutdown().catch(() => {});
      await Promise.all(inFlight);
    },
  };
}

/**
 * Registers the provider globally, so that handlers' own instrumentation exports through it. The API keeps the first
 * registration, so an application's own SDK is not replaced. Returns a function that unregisters the provider.
 */
function registerGlobally(provider: TracerProvider): () => void {
  // These two are never unregistered: they hold no state of this server, and other code may come to rely on them.
  context.setGlobalContextManager(new AsyncLocalStorageContextManager());
  propagation.setGlobalPropagator(new W3CTraceContextPropagator());
  const global = trace.getTracerProvider();
  const vacant = global instanceof ProxyTracerProvider && !global.getDelegateTracer("legate");
  return vacant && trace.setGlobalTracerProvider(provider) ? () => trace.disable() : () => {};
}
