import { JsonPlace } from "./json-place.ts";
import { invalidRequest } from "./refusal.ts";
import type { Segment, TextFilter } from "./text.ts";

export const MAX_MASKED_VALUES = 100_000;

const PLACEHOLDER = /<[A-Z][A-Z\d_]{0,63}_\d{1,9}>/g;
const UNFINISHED_PLACEHOLDER = /^<[A-Z\d_]{0,74}$/;

const labelOf = (type: string): string => type.toUpperCase().replace(/[^A-Z\d]+/g, "_");

export interface Mask {
  type: string;
  placeholder: string;
  /** Whether the caller gets the value back where the answer has the placeholder. */
  restorable: boolean;
}

/** One request's masked values. A value keeps one placeholder throughout, numbered in order of appearance. */
export class Placeholders {
  /** The answer spelled out a masked value, so it would be wrong for a request that masked another. */
  isEchoed: boolean = false;
  readonly #byValue = new Map<string, string>();
  readonly #restorable = new Map<string, string>();
  readonly #counts = new Map<string, number>();
  readonly #taken: Set<string>;

  /** A placeholder that `request` already spells is never handed out. */
  constructor(request: readonly Segment[]) {
    this.#taken = new Set(request.flatMap((segment) => segment.text.match(PLACEHOLDER) ?? []));
  }

  get canRestore(): boolean {
    return this.#restorable.size > 0;
  }

  /** Without the values. */
  list(): Mask[] {
    return Array.from(this.#byValue.values(), (placeholder) => ({
      type: placeholder.slice(1, placeholder.lastIndexOf("_")).toLowerCase(),
      placeholder,
      restorable: this.#restorable.has(placeholder),
    }));
  }

  /** `restorable` only for a value that the caller sent. */
  mask(type: string, value: string, restorable: boolean): string {
    let placeholder = this.#byValue.get(value);
    if (!placeholder) {
      if (this.#byValue.size >= MAX_MASKED_VALUES)
        throw invalidRequest("too_many_values", `the request holds more than ${MAX_MASKED_VALUES} values to mask`);
      const label = labelOf(type);
      let count = this.#counts.get(label) ?? 0;
      do placeholder = `<${label}_${++count}>`;
      while (this.#taken.has(placeholder));
      this.#counts.set(label, count);
      this.#byValue.set(value, placeholder);
    }
    if (restorable) this.#restorable.set(placeholder, value);
    return placeholder;
  }

  /**
   * A value first seen in an answer gets no number. It would depend on the order in which a stream brings its
   * choices, and from a cache it could be taken for a placeholder of another request.
   */
  maskInAnswer(type: string, value: string): string {
    this.isEchoed ||= this.#byValue.has(value);
    return this.#byValue.get(value) ?? `<${labelOf(type)}>`;
  }

  /** By placeholder, a `fingerprint` of each value that can be restored. */
  fingerprints(fingerprint: (value: string) => string): Record<string, string> {
    return Object.fromEntries(
      this.#restorable.entries().map(([placeholder, value]) => [placeholder, fingerprint(value)]),
    );
  }

  /** Takes on the numbering of an earlier request, whose answer is to be restored. A value that only one masked is not. */
  renumber(earlier: Record<string, string>, fingerprint: (value: string) => string): void {
    const values = new Map(this.#restorable.values().map((value) => [fingerprint(value), value]));
    this.#byValue.clear();
    this.#restorable.clear();
    for (const [placeholder, print] of Object.entries(earlier)) {
      const value = values.get(print);
      if (value === undefined) continue;
      this.#byValue.set(value, placeholder);
      this.#restorable.set(placeholder, value);
    }
  }

  /** `json` is the flag of the segment that the text is from. */
  restore(text: string, json: boolean = false): string {
    if (!json) return this.#restoreAt(new JsonPlace(), text);
    return text.replace(PLACEHOLDER, (placeholder) => {
      const value = this.#restorable.get(placeholder) ?? placeholder;
      return value.replace(/["\\]/g, "\\$&");
    });
  }

  restoreSegments(segments: readonly Segment[]): void {
    for (const segment of segments) segment.write(this.restore(segment.text, segment.json));
  }

  /** Holds back only what could be the start of a placeholder. */
  restoreFilter(): TextFilter {
    const place = new JsonPlace();
    let held = "";
    return {
      push: (piece) => {
        const text = held + piece;
        const opening = text.lastIndexOf("<");
        held = opening >= 0 && UNFINISHED_PLACEHOLDER.test(text.slice(opening)) ? text.slice(opening) : "";
        return this.#restoreAt(place, text.slice(0, text.length - held.length));
      },
      flush: () => {
        const rest = held;
        held = "";
        return rest;
      },
    };
  }

  /** A structured answer has to stay JSON, whatever a value holds. */
  #restoreAt(place: JsonPlace, text: string): string {
    let read = 0;
    const restored = text.replace(PLACEHOLDER, (placeholder, index: number) => {
      place.read(text.slice(read, (read = index)));
      return place.spell(this.#restorable.get(placeholder) ?? placeholder);
    });
    place.read(text.slice(read));
    return restored;
  }
}
