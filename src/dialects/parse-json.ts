import { isObject, type Json, type JsonObject, type Reviver } from "../core/json.ts";
import { LONG_LITERAL_CHARS } from "../core/literals.ts";
import { upstreamFailure } from "../core/refusal.ts";

export const MAX_JSON_DEPTH = 128;
export const MAX_JSON_VALUES = 1_000_000;
// An answer's numbers are not counted, since embeddings hold millions and they cost little.
const MAX_ANSWER_CONTAINERS = 2_000_000;

export type JsonFault = "malformed" | "too_deep" | "too_many_values" | "not_an_object";

/** Where a long string is in the text, between its quotes, and how many strings, keys included, come before it. */
export interface LongString {
  ordinal: number;
  start: number;
  end: number;
}

export interface ParsedJson {
  value: JsonObject;
  /** The text, unless duplicate keys would let another parser read it differently. */
  original: string | undefined;
  /** Empty unless they make up most of the text. */
  longStrings: LongString[];
}

const QUOTE = 34;
const BACKSLASH = 92;
// The shortest run of digits that a double may round.
const UNSAFE_DIGITS = 16;

interface Outline {
  keys: number;
  hasLongNumber: boolean;
  longStrings: LongString[];
}

/** Measures the structure without building it, so that a hostile shape is refused before it costs memory. */
function outline(text: string, maxValues: number): Outline | JsonFault {
  let depth = 0;
  let keys = 0;
  let values = 0;
  let containers = 0;
  let digits = 0;
  let hasLongNumber = false;
  let strings = 0;
  let longChars = 0;
  const longStrings: LongString[] = [];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= 48 && code <= 57) {
      if (++digits === UNSAFE_DIGITS && text[index - UNSAFE_DIGITS] !== ".") hasLongNumber = true;
      continue;
    }
    digits = 0;
    if (code === QUOTE) {
      const start = index + 1;
      index = closingQuote(text, index);
      if (index < 0) return "malformed";
      if (index - start >= LONG_LITERAL_CHARS) {
        longStrings.push({ ordinal: strings, start, end: index });
        longChars += index - start;
      }
      strings++;
    } else if (code === 58) keys++;
    else if (code === 44) {
      if (++values > maxValues) return "too_many_values";
    } else if (code === 123 || code === 91) {
      if (++depth > MAX_JSON_DEPTH) return "too_deep";
      if (++values > maxValues || ++containers > MAX_ANSWER_CONTAINERS) return "too_many_values";
    } else if (code === 125 || code === 93) depth--;
  }
  if (longChars * 2 < text.length) longStrings.length = 0;
  return { keys, hasLongNumber, longStrings };
}

function closingQuote(text: string, opening: number): number {
  for (let index = text.indexOf('"', opening + 1); index >= 0; index = text.indexOf('"', index + 1)) {
    let before = index - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((index - before) % 2 === 1) return index;
  }
  return -1;
}

interface RawJsonApi {
  rawJSON(source: string): Json;
  isRawJSON(value: unknown): boolean;
}
const rawJson = JSON as unknown as RawJsonApi;

/** An integer too long for a double, such as a 64-bit seed. It is an object here, and its digits when serialised. */
export function isLongInteger(value: unknown): boolean {
  return (value as { rawJSON?: unknown } | null)?.rawJSON !== undefined && rawJson.isRawJSON(value);
}

/** A value that is serialised as these digits. */
export function exactNumber(digits: string): Json {
  return rawJson.rawJSON(digits);
}

const keepLongIntegers: Reviver = (_key, value, context) => {
  const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isRounded && context?.source ? exactNumber(context.source) : value;
};

function countKeys(value: Json): number {
  if (typeof value !== "object" || value === null) return 0;
  let keys = 0;
  if (Array.isArray(value)) for (const item of value) keys += countKeys(item);
  else if (!isLongInteger(value)) for (const key in value) keys += 1 + countKeys(value[key]);
  return keys;
}

export function parseJsonObject(text: string, maxValues: number = MAX_JSON_VALUES): ParsedJson | JsonFault {
  const shape = outline(text, maxValues);
  if (typeof shape === "string") return shape;
  let value: Json;
  try {
    value = shape.hasLongNumber ? JSON.parse(text, keepLongIntegers) : JSON.parse(text);
  } catch {
    return "malformed";
  }
  if (!isObject(value) || isLongInteger(value)) return "not_an_object";
  return { value, original: countKeys(value) === shape.keys ? text : undefined, longStrings: shape.longStrings };
}

/** Undefined for an answer that is plain text. JSON past a limit is refused: read as text, its escapes would hide words. */
export function parseAnswer(text: string): ParsedJson | undefined {
  if (!/^\s*\{\s*["}]/.test(text)) return undefined;
  const parsed = parseJsonObject(text, Infinity);
  if (parsed !== "too_deep" && parsed !== "too_many_values") return typeof parsed === "string" ? undefined : parsed;
  const limits = `${MAX_JSON_DEPTH} levels or ${MAX_ANSWER_CONTAINERS} objects and arrays`;
  throw upstreamFailure("answer_too_large", `the answer holds more than ${limits}`);
}
