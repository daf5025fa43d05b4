export type Json = string | number | boolean | null | undefined | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `source` is how a value that is no object or array was written. */
export type Reviver = (key: string, value: Json, context?: { source?: string }) => Json;

/** The parser's own message quotes its input, so it must never travel further. */
export function parseOrUndefined(text: string, reviver?: Reviver): Json {
  try {
    return JSON.parse(text, reviver) as Json;
  } catch {
    return undefined;
  }
}
