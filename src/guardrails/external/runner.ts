import type { Cancellation } from "../../core/cancellation.ts";
import type { Exchange } from "../../core/exchange.ts";
import { clientLeft, guardrailViolation, type Refusal } from "../../core/refusal.ts";
import type { TextView } from "../../core/text.ts";
import { maskRepeats, UNMASKABLE_REPEAT } from "../repeats.ts";
import type { GuardPhase } from "../verdict.ts";
import type { Adapter } from "./adapter.ts";

const UNREADABLE_INPUT = "external input guardrail could not inspect request content";
const UNREADABLE_OUTPUT = "external output guardrail could not inspect response content";

/**
 * Adapters set to mask run first, in order, and the rest at once. The first refusal is thrown and cancels the others.
 * `logging_only` entries are not awaited, and input checks with `overlap` are left to `exchange.clearance`.
 */
export async function runAdapters(
  adapters: readonly Adapter[],
  view: TextView,
  phase: GuardPhase,
  exchange: Exchange,
): Promise<void> {
  if (view.unreadable)
    settleUnreadable(adapters, phase, exchange, phase === "output" ? UNREADABLE_OUTPUT : UNREADABLE_INPUT);
  const { cancellation } = exchange;
  for (const adapter of adapters) {
    if (!adapter.masks) continue;
    conclude(await adapter.check(view, phase, exchange, cancellation), cancellation);
    if (phase === "output") continue;
    const segments = view.segments.filter(({ role }) => adapter.config.roles?.includes(role) ?? true);
    if (!(await maskRepeats(segments, exchange))) throw guardrailViolation(adapter.name, UNMASKABLE_REPEAT);
  }
  const awaited: Adapter[] = [];
  let overlapping: Adapter[] | undefined;
  for (const adapter of adapters) {
    if (!adapter.enforcing) (exchange.background ??= []).push(adapter.check(view, phase, exchange, cancellation));
    else if (adapter.overlaps && phase === "input") (overlapping ??= []).push(adapter);
    else if (!adapter.masks) awaited.push(adapter);
  }
  if (awaited.length > 0) conclude(await firstRefusal(awaited, view, phase, exchange), cancellation);
  if (overlapping) exchange.clearance = clearBesideModel(overlapping, view, exchange);
}

function conclude(refusal: Refusal | undefined, cancellation: Cancellation): void {
  if (refusal) throw refusal;
  // A cancelled check refused nothing, and cleared nothing either.
  if (cancellation.reason) throw clientLeft();
}

function firstRefusal(
  adapters: Adapter[],
  view: TextView,
  phase: GuardPhase,
  exchange: Exchange,
): Promise<Refusal | undefined> {
  if (adapters.length === 1) return (adapters[0] as Adapter).check(view, phase, exchange, exchange.cancellation);
  const group = exchange.cancellation.child();
  let pending = adapters.length;
  return new Promise((resolve, reject) => {
    const settle = (refusal: Refusal | undefined): void => {
      if (refusal) group.cancel("superseded");
      else if (--pending > 0) return;
      group.release();
      resolve(refusal);
    };
    for (const adapter of adapters) adapter.check(view, phase, exchange, group).then(settle, reject);
  });
}

function clearBesideModel(adapters: Adapter[], view: TextView, exchange: Exchange): Promise<void> {
  const clearance = firstRefusal(adapters, view, "input", exchange).then((refusal) => {
    // Nobody will read the model's answer, so stop paying for it.
    if (refusal) exchange.cancellation.cancel("superseded");
    conclude(refusal, exchange.cancellation);
  });
  // The request may fail for another reason before this is awaited.
  clearance.catch(() => {});
  return clearance;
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
