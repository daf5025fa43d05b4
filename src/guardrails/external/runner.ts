import type { Exchange } from "../../core/exchange.ts";
import { clientLeft } from "../../core/refusal.ts";
import type { TextView } from "../../core/text.ts";
import type { GuardPhase } from "../verdict.ts";
import type { Adapter } from "./adapter.ts";

const UNREADABLE_INPUT = "external input guardrail could not inspect request content";
const UNREADABLE_OUTPUT = "external output guardrail could not inspect response content";

/** Runs adapters at once. The first refusal is thrown and cancels the rest; `logging_only` entries are not awaited. */
export async function runAdapters(
  adapters: readonly Adapter[],
  view: TextView,
  phase: GuardPhase,
  exchange: Exchange,
): Promise<void> {
  if (view.unreadable)
    settleUnreadable(adapters, phase, exchange, phase === "output" ? UNREADABLE_OUTPUT : UNREADABLE_INPUT);
  const group = exchange.cancellation.child();
  const enforced: Promise<void>[] = [];
  for (const adapter of adapters) {
    if (!adapter.enforcing) {
      (exchange.background ??= []).push(adapter.check(view, phase, exchange, exchange.cancellation));
      continue;
    }
    enforced.push(
      adapter.check(view, phase, exchange, group).then((refusal) => {
        if (!refusal) return;
        group.cancel("superseded");
        throw refusal;
      }),
    );
  }
  await Promise.all(enforced);
  group.release();
  // A cancelled check refused nothing, and cleared nothing either.
  if (group.reason) throw clientLeft();
}

/** Throws if any adapter is closed; otherwise each records that it let unread content by. */
export function settleUnreadable(
  adapters: readonly Adapter[],
  phase: GuardPhase,
  exchange: Exchange,
  message: string,
): void {
  const closed = adapters.find((adapter) => adapter.posture === "closed");
  for (const adapter of closed ? [closed] : adapters) {
    const refusal = adapter.unreadable(phase, exchange, message);
    if (refusal) throw refusal;
  }
}
