import type { Json } from "../core/json.ts";
import { type Literal, Literals } from "../core/literals.ts";
import { isLongInteger, type LongString } from "./parse-json.ts";

/**
 * Pairs the long strings of `text` with their place in `source`, its UTF-8. They are found in `value`, its parse, by
 * counting strings, so `text` must have no duplicate keys.
 */
export function findLiterals(value: Json, text: string, source: Uint8Array, long: LongString[]): Literals | undefined {
  const strings: string[] = [];
  if (long.length === 0 || !listStrings(value, strings)) return undefined;
  let [chars, offset] = [0, source.byteOffset];
  const offsetOf = (index: number): number => (offset += Buffer.byteLength(text.slice(chars, (chars = index))));
  const literals = long.map(({ ordinal, start, end }): Literal => {
    const first = offsetOf(start);
    return {
      text: strings[ordinal] as string,
      bytes: Buffer.from(source.buffer as ArrayBuffer, first, offsetOf(end) - first),
    };
  });
  return new Literals(literals);
}

/** Keys and values in the order they were written. False if that is lost: an object puts numeric keys first. */
function listStrings(value: Json, strings: string[]): boolean {
  if (typeof value === "string") strings.push(value);
  else if (Array.isArray(value)) return value.every((item) => listStrings(item, strings));
  else if (typeof value === "object" && !isLongInteger(value)) {
    for (const key in value) {
      strings.push(key);
      if (/^\d/.test(key) || !listStrings(value[key], strings)) return false;
    }
  }
  return true;
}
