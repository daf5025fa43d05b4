import type { Channel, StreamPart } from "../../core/dialect.ts";
import type { Segment } from "../../core/text.ts";
import { Copies } from "./copies.ts";
import type { PartStream } from "./parts.ts";

const CHECKS_AHEAD = 8;
// A run with no break in it is no word, and is cut rather than held for ever.
const LONGEST_WORD = 2048;
const SENTENCE_END = /[.!?]\s|[\n。！？]/g;
// Scripts written without spaces may break after any character.
const WORD_END = /[\s\u0E00-\u0EFF\u3000-\u30FF\u4E00-\u9FFF\uFF00-\uFFEF]/;

export interface WindowSizes {
  window: number;
  overlap: number;
}

/** The last place at or before `limit` that follows a word. */
function wordBoundary(text: string, limit: number): number {
  const floor = Math.max(0, limit - LONGEST_WORD);
  for (let index = limit; index > floor; index--) if (WORD_END.test(text[index - 1] as string)) return index;
  if (floor === 0) return 0;
  return (text.codePointAt(limit - 1) as number) > 0xffff ? limit - 1 : limit;
}

/** The end of a sentence if one is within `reach` of `limit`, else of a word. */
function boundary(text: string, limit: number, reach: number): number {
  if (limit <= 0) return 0;
  const start = Math.max(0, limit - reach);
  const last = [...text.slice(start, limit).matchAll(SENTENCE_END)].at(-1);
  return last ? start + last.index + last[0].length : wordBoundary(text, limit);
}

/** Cuts one growing text into overlapping windows. */
class Windows {
  text: string = "";
  /** Released text that the next window repeats, then the text still held. */
  #recent = "";
  #released = 0;
  #checked = 0;
  #dueAt: number;

  constructor(private readonly sizes: WindowSizes) {
    this.#dueAt = sizes.window;
  }

  add(text: string): void {
    this.text += text;
    this.#recent += text;
  }

  /** A window to check, and the text that its passing releases. `isLast` releases all that is held. */
  next(isLast: boolean): { window: string; release: string } | undefined {
    const recent = this.#recent;
    const { window: size, overlap } = this.sizes;
    if (!isLast && recent.length < this.#dueAt) return undefined;
    const end = isLast ? recent.length : wordBoundary(recent, recent.length);
    const cut = isLast ? end : boundary(recent, end - overlap, overlap);
    if (cut <= this.#released) {
      this.#dueAt = recent.length + overlap;
      return undefined;
    }
    const result = {
      window: end > this.#checked ? recent.slice(0, end) : "",
      release: recent.slice(this.#released, cut),
    };
    const forgotten = wordBoundary(recent, Math.max(0, cut - overlap));
    this.#recent = recent.slice(forgotten);
    this.#released = cut - forgotten;
    this.#checked = end - forgotten;
    this.#dueAt = this.#recent.length + size;
    return result;
  }
}

/** Text around a window is already sent or not yet known, so a vendor's rewrite cannot be applied, and blocks. */
function fixed({ kind, group }: Pick<Segment, "kind" | "group">, text: string): Segment {
  return { role: "assistant", kind, group, text, write: (next) => next === text };
}

interface Pending {
  parts: StreamPart[];
  clearance: Promise<void> | undefined;
}

async function* startChecks(
  batches: PartStream,
  sizes: WindowSizes,
  check: (segments: Segment[]) => Promise<void>,
): AsyncGenerator<Pending> {
  const channels = new Map<Channel, Windows>();
  const copies = new Copies();
  for await (const batch of batches) {
    const parts: StreamPart[] = [];
    const segments: Segment[] = [];
    const grown = new Set<Channel>();
    const cut = (channel: Channel, isLast: boolean): void => {
      const next = channels.get(channel)?.next(isLast);
      if (next?.window) segments.push(fixed(channel, next.window));
      if (next) parts.push({ kind: "text", channel, text: next.release });
    };
    for (const part of batch) {
      if (part.kind === "text") {
        if (!channels.has(part.channel)) channels.set(part.channel, new Windows(sizes));
        channels.get(part.channel)?.add(part.text);
        grown.add(part.channel);
      } else if (part.kind === "close") {
        cut(part.channel, true);
        const whole = channels.get(part.channel)?.text ?? "";
        copies.remember(whole, whole);
      } else {
        for (const segment of copies.unseen(part.segments)) {
          segments.push(fixed(segment, segment.text));
          copies.remember(segment.text, segment.text);
        }
        parts.push(part);
      }
    }
    for (const channel of grown) cut(channel, false);
    if (parts.length > 0) yield { parts, clearance: segments.length > 0 ? handled(check(segments)) : undefined };
  }
}

/** For a promise that is awaited later, or never if an earlier one fails. */
function handled<Value>(promise: Promise<Value>): Promise<Value> {
  promise.catch(() => {});
  return promise;
}

/** Checks windows while the model keeps generating, and releases their text in order as each passes. */
export async function* checkWindows(
  batches: PartStream,
  sizes: WindowSizes,
  check: (segments: Segment[]) => Promise<void>,
): AsyncGenerator<StreamPart[]> {
  const source = startChecks(batches, sizes, check);
  const ahead = Array.from({ length: CHECKS_AHEAD }, () => handled(source.next()));
  for (;;) {
    const next = await (ahead.shift() as Promise<IteratorResult<Pending>>);
    if (next.done) return;
    await next.value.clearance;
    yield next.value.parts;
    ahead.push(handled(source.next()));
  }
}
