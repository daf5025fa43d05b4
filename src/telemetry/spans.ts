/** This thread's span export. The OpenTelemetry SDK is loaded only when `proxy.otel` is set. */
import type { Config } from "../config/schema.ts";
import type { SpanExport } from "./span-export.ts";

export let spanExport: SpanExport | undefined;

/** Call with each version of the config. `proxy.otel` itself never changes while the gateway runs. */
export async function startSpans({ proxy, origins }: Config): Promise<void> {
  if (!proxy.otel) return;
  const { SpanExport } = await import("./span-export.ts");
  spanExport ??= new SpanExport(proxy.otel);
  spanExport.origins = origins;
}
