import type { Exchange } from "../core/exchange.ts";
import { Placeholders } from "../core/placeholders.ts";
import type { Segment } from "../core/text.ts";
import { noteMasked } from "./repeats.ts";
import type { GuardPhase } from "./verdict.ts";

export interface Masked {
  type: string;
  /** As it stands in the segment's text. */
  value: string;
  segment: Pick<Segment, "role" | "json">;
  phase: GuardPhase;
  restore: boolean;
}

const NONE = new Placeholders([]);

/** The text that stands in for a masked value, whichever guardrail found it. */
export function placeholderFor({ type, value: found, segment, phase, restore }: Masked, exchange: Exchange): string {
  const value = segment.json ? found.replace(/\\(["\\])/g, "$1") : found;
  if (phase === "output") return (exchange.placeholders ?? NONE).maskInAnswer(type, value);
  const isOperators = (): boolean => exchange.operatorText?.values().some((text) => text.includes(value)) ?? false;
  const isCallers = restore && segment.role !== "retrieved" && !isOperators();
  const placeholders = (exchange.placeholders ??= new Placeholders(exchange.view().segments));
  const placeholder = placeholders.mask(type, value, isCallers);
  // An address is recognised wherever it stands.
  if (type !== "email") noteMasked(value, placeholder, isCallers, exchange);
  return placeholder;
}
