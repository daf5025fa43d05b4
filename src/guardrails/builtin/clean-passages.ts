/** A knowledge base gives the same passages to many requests, and a detector's findings depend on the text alone. */
import { LRUCache } from "lru-cache";
import type { Segment } from "../../core/text.ts";
import type { Detector, Finding, Side } from "./definition.ts";

const REMEMBERED_CHARS = 4 * 1024 * 1024;
const ENTRY_OVERHEAD_CHARS = 128;

/** By a passage's whole text, the detectors that found nothing in it. */
const clearedBy = new LRUCache<string, WeakSet<Detector>>({
  maxSize: REMEMBERED_CHARS,
  sizeCalculation: (_, text): number => text.length + ENTRY_OVERHEAD_CHARS,
});

export function scanSegment(detector: Detector, segment: Segment, side: Side): Finding[] {
  const { text } = segment;
  const isPassage = segment.role === "retrieved" && segment.kind === "content" && !segment.json && side === "input";
  if (!isPassage) return detector.scan(text, segment, side);
  const detectors = clearedBy.get(text);
  if (detectors?.has(detector)) return [];
  const findings = detector.scan(text, segment, side);
  if (findings.length === 0) clearedBy.set(text, (detectors ?? new WeakSet()).add(detector));
  return findings;
}
