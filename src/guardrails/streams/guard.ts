import type { StreamDialect } from "../../core/dialect.ts";
import type { Exchange } from "../../core/exchange.ts";
import type { ServerEvent } from "../../core/reply.ts";
import { viewOf } from "../../core/text.ts";
import { letterDecoder } from "../../dialects/json-text.ts";
import type { Adapter } from "../external/adapter.ts";
import { runAdapters } from "../external/runner.ts";
import type { Guardrails } from "../guardrails.ts";
import { chainFilters, filterParts, type PartStream, throughParts } from "./parts.ts";
import { checkWindows } from "./windows.ts";

/** Whether nothing of a stream can be released until all of it has been checked. */
export function mustHold(
  guardrails: Guardrails,
  adapters: Adapter[],
  dialect: StreamDialect,
  exchange: Exchange,
): boolean {
  const checks = guardrails.checks.output;
  const enforcing = adapters.filter((adapter) => adapter.enforcing);
  if (checks.length === 0 && enforcing.length === 0) return false;
  if (enforcing.length > 0 && guardrails.config.streaming === "hold") return true;
  return (
    checks.some((check) => !check.canStream) ||
    enforcing.some((adapter) => adapter.masks) ||
    dialect.mirrorsText(exchange.request.body)
  );
}

/** Releases a stream's text as the built-in checks, then the enforcing adapters, clear it. */
export function guardStream(
  events: AsyncIterable<ServerEvent[]>,
  guardrails: Guardrails,
  adapters: Adapter[],
  dialect: StreamDialect,
  exchange: Exchange,
): AsyncIterable<ServerEvent[]> {
  const checks = guardrails.checks.output;
  const enforcing = adapters.filter((adapter) => adapter.enforcing);
  if (checks.length === 0 && enforcing.length === 0) return events;
  // Escapes would hide letters from the checks. What is released has to be what was checked, so it goes on decoded.
  const decodes = enforcing.length > 0 || checks.some((check) => check.enforcing);
  const locally = (parts: PartStream): PartStream =>
    filterParts(
      parts,
      ({ kind }) =>
        chainFilters([
          ...(decodes && kind === "content" ? [letterDecoder()] : []),
          ...checks.map((check) => check.filter({ role: "assistant", kind }, exchange)),
        ]),
      async (segments) => {
        for (const check of checks) await check.inspect(viewOf(segments), "output", exchange);
      },
    );
  const sizes = { window: guardrails.config.stream_window_chars, overlap: guardrails.config.stream_overlap_chars };
  const externally = (parts: PartStream): PartStream =>
    checkWindows(parts, sizes, (segments) => runAdapters(enforcing, viewOf(segments), "output", exchange));
  return throughParts(events, dialect, (parts) => (enforcing.length > 0 ? externally(locally(parts)) : locally(parts)));
}
