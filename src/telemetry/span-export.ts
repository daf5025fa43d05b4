import { hostname } from "node:os";
import { ExportResultCode } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  type SpanExporter,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import type { Tracer } from "@opentelemetry/api";
import { version } from "../../package.json";
import type { OtelConfig } from "../../schemas/proxy.ts";
import type { Config } from "../config/schema.ts";
import { log } from "./log.ts";
import { counter } from "./metrics.ts";
import { countSpans, endSpans, type FinishedRequest, startRootSpan } from "./span-tree.ts";

const MAX_QUEUED_SPANS = 8192;
const BATCH_DELAY_MS = 1000;

const spans = counter("otel_spans_total", "Spans by what became of them.", ["outcome"]);

/** A collector's base URL gets the standard path; a URL with a path of its own is taken as written. */
function tracesUrl(endpoint: string): string {
  const url = new URL(endpoint);
  if (url.pathname === "/") url.pathname = "/v1/traces";
  return url.href;
}

/** Turns finished requests into spans, and sends them in batches. */
export class SpanExport {
  origins: Config["origins"] = {};
  readonly #provider: TracerProvider;
  readonly #tracer: Tracer;
  /** Queued or on their way. The SDK's own bound would drop part of a trace, and only after it was built. */
  #held = 0;
  #isFailing = false;

  constructor({ endpoint, headers, service_name, sample_ratio }: OtelConfig) {
    const exporter = this.#counting(new OTLPTraceExporter({ url: tracesUrl(endpoint), headers }));
    this.#provider = new TracerProvider({
      resource: resourceFromAttributes({
        "service.name": service_name,
        "service.version": version,
        "host.name": hostname(),
      }),
      sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(sample_ratio) }),
      spanProcessors: [
        new BatchSpanProcessor({ exporter, maxQueueSize: MAX_QUEUED_SPANS, scheduledDelayMillis: BATCH_DELAY_MS }),
      ],
    });
    this.#tracer = this.#provider.getTracer("sluice", version);
  }

  record(request: FinishedRequest): void {
    const root = startRootSpan(this.#tracer, request);
    if (!root.isRecording()) return;
    const count = 1 + countSpans(request.steps);
    if (this.#held + count > MAX_QUEUED_SPANS) return spans.of("dropped").inc(count);
    this.#held += count;
    endSpans(this.#tracer, root, request, this.origins[request.line.origin ?? ""]?.action.providers ?? []);
  }

  /** Sends what is held, and ends the export. A failure has been counted and logged by then. */
  flush(): Promise<void> {
    return this.#provider.shutdown().catch(() => {});
  }

  #counting(exporter: SpanExporter): SpanExporter {
    return {
      shutdown: () => exporter.shutdown(),
      export: (batch, done) =>
        exporter.export(batch, (result) => {
          const hasFailed = result.code !== ExportResultCode.SUCCESS;
          // Once for each outage. The error's message may quote the collector's answer, so only its code is given.
          if (hasFailed && !this.#isFailing) {
            log.warn({ cause: (result.error as { code?: unknown } | undefined)?.code }, "span export failed");
          }
          this.#isFailing = hasFailed;
          this.#held -= batch.length;
          spans.of(hasFailed ? "failed" : "exported").inc(batch.length);
          done(result);
        }),
    };
  }
}
