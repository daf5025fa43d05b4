import type { TextFilter } from "../../core/text.ts";
import type { Detector, Finding, Side, Source } from "./definition.ts";

const DEFAULT_LOOKBEHIND = 64;
// Held text longer than this is rescanned only as it grows by a share, which keeps the total work linear.
const EAGER_CHARS = 512;

/** Sorted, with overlaps joined under the type of the one that starts first and reaches furthest. */
export function mergeFindings(findings: Finding[]): Finding[] {
  const merged: Finding[] = [];
  for (const finding of findings.toSorted((left, right) => left.start - right.start || right.end - left.end)) {
    const last = merged.at(-1);
    if (last && finding.start < last.end) last.end = Math.max(last.end, finding.end);
    else merged.push({ ...finding });
  }
  return merged;
}

/** Gets text that is settled, its merged findings, and where it stands in the whole. Returns what is to go on. */
export type Settle = (text: string, findings: Finding[], offset: number) => string;

/** Runs a detector over text that comes in pieces: a stream, or a long text in slices. */
export class Scanner implements TextFilter {
  #before = "";
  #pending = "";
  #offset = 0;
  #retryAt = 0;

  constructor(
    private readonly detector: Detector,
    private readonly source: Source,
    private readonly side: Side,
    private readonly settle: Settle,
  ) {}

  push(text: string): string {
    this.#pending += text;
    if (this.#pending.length < this.#retryAt) return "";
    const seen = this.#before + this.#pending;
    const released = this.#release(seen, (this.detector.settled?.(seen) ?? 0) - this.#before.length);
    this.#retryAt = this.#pending.length > EAGER_CHARS ? this.#pending.length * 1.25 : 0;
    return released;
  }

  flush(): string {
    this.#retryAt = 0;
    return this.#release(this.#before + this.#pending, this.#pending.length);
  }

  #release(seen: string, settled: number): string {
    if (settled <= 0) return "";
    const shift = this.#before.length;
    let cut = settled;
    if (cut < this.#pending.length && (this.#pending.codePointAt(cut - 1) as number) > 0xffff) cut--;
    const findings: Finding[] = [];
    const found = this.detector.scan(seen, this.source, this.side).filter((finding) => finding.end > shift);
    for (const { type, start, end } of mergeFindings(found)) {
      if (end - shift <= cut) findings.push({ type, start: Math.max(0, start - shift), end: end - shift });
      else cut = Math.max(0, Math.min(cut, start - shift));
    }
    const text = this.#pending.slice(0, cut);
    const offset = this.#offset;
    this.#offset += cut;
    this.#pending = this.#pending.slice(cut);
    this.#before = seen.slice(Math.max(0, shift + cut - (this.detector.lookbehind ?? DEFAULT_LOOKBEHIND)), shift + cut);
    return this.settle(text, findings, offset);
  }
}
