/**
 * A password or a name is often recognised only by the words around it. Once masked it is masked wherever it stands,
 * above all in an earlier answer, to which Sluice itself may have restored it.
 */
import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Exchange } from "../core/exchange.ts";
import type { Segment } from "../core/text.ts";

export const UNMASKABLE_REPEAT = "a masked value is repeated where a placeholder cannot be written";

const SHORTEST = 4;
const LONGEST = 256;
// Up to this many values, a native search for each is quicker than a walk over the words.
const FEW = 32;
const SLICE_CHARS = 32 * 1024;
const WORD_CHARACTER = /\w/;
const TOKEN = /<[A-Z][A-Z\d_]{0,63}_\d{1,9}>|\w+|\S/g;
const PLAIN_WORD = /^[a-z]+$/;

/** Values as one kind of text spells them, each with its placeholder. */
class Spellings {
  readonly #placeholders = new Map<string, string>();
  readonly #openings = new Set<string>();
  #sorted: string[] = [];

  add(value: string, placeholder: string): void {
    this.#placeholders.set(value, placeholder);
    this.#openings.add(value.slice(0, SHORTEST));
  }

  async maskIn(text: string, applies: (value: string) => boolean): Promise<string> {
    if (this.#sorted.length < this.#placeholders.size) this.#sorted = [...this.#placeholders.keys()].sort();
    if (this.#sorted.length <= FEW && !this.#sorted.some((value) => text.includes(value))) return text;
    let masked = "";
    let copied = 0;
    let pauseAt = SLICE_CHARS;
    for (const { index } of text.matchAll(TOKEN)) {
      if (index > pauseAt) pauseAt = await yieldToOthers(index + SLICE_CHARS);
      if (index < copied || !this.#openings.has(text.slice(index, index + SHORTEST))) continue;
      const value = this.#longestAt(text, index);
      if (value === undefined || !applies(value)) continue;
      masked += text.slice(copied, index) + this.#placeholders.get(value);
      copied = index + value.length;
    }
    return masked + text.slice(copied);
  }

  /** The longest value that stands at `start` and does not end inside a word. */
  #longestAt(text: string, start: number): string | undefined {
    for (let rest = text.slice(start, start + LONGEST); rest.length >= SHORTEST;) {
      const value = this.#lastUpTo(rest);
      let shared = 0;
      while (shared < value.length && value[shared] === rest[shared]) shared++;
      if (shared === 0) break;
      const isWhole = shared === value.length;
      const splitsWord = WORD_CHARACTER.test(value.slice(-1)) && WORD_CHARACTER.test(text[start + shared] ?? "");
      if (isWhole && !splitsWord) return value;
      rest = rest.slice(0, isWhole ? shared - 1 : shared);
    }
    return undefined;
  }

  #lastUpTo(text: string): string {
    let low = 0;
    for (let high = this.#sorted.length; low < high;) {
      const middle = (low + high) >>> 1;
      if ((this.#sorted[middle] as string) <= text) low = middle + 1;
      else high = middle;
    }
    return this.#sorted[low - 1] ?? "";
  }
}

interface MaskedValues {
  plain: Spellings;
  json: Spellings;
  restored: Set<string>;
}

const maskedValues = new WeakMap<Exchange, MaskedValues>();

export function noteMasked(value: string, placeholder: string, isRestored: boolean, exchange: Exchange): void {
  if (value.length < SHORTEST || value.length > LONGEST) return;
  let values = maskedValues.get(exchange);
  if (!values) {
    maskedValues.set(exchange, (values = { plain: new Spellings(), json: new Spellings(), restored: new Set() }));
  }
  values.plain.add(value, placeholder);
  values.json.add(value.replace(/["\\]/g, "\\$&"), placeholder);
  if (isRestored) values.restored.add(value);
}

/** Masks, in the messages of a request, every value that has been masked somewhere in it. False if one could not be. */
export async function maskRepeats(segments: readonly Segment[], exchange: Exchange): Promise<boolean> {
  const values = maskedValues.get(exchange);
  if (!values) return true;
  let sinceYield = 0;
  for (const segment of segments) {
    // Names and schemas have to stay as the caller's program knows them.
    if (segment.kind === "tool_definition") continue;
    // Clients send an answer back with its by-products, such as `parsed`.
    const isField = segment.kind === "field";
    if (isField && segment.role !== "assistant") continue;
    // A password such as `postgres` is also an ordinary word, so it is followed only to where it was restored.
    const applies = (value: string): boolean =>
      !PLAIN_WORD.test(value) || (!isField && segment.role === "assistant" && values.restored.has(value));
    const { text } = segment;
    const masked = await (segment.json ? values.json : values.plain).maskIn(text, applies);
    if (masked !== text && !segment.write(masked) && !isField) return false;
    sinceYield += text.length;
    if (sinceYield > SLICE_CHARS) sinceYield = await yieldToOthers(0);
  }
  return true;
}
