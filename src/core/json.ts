export type Json = string | number | boolean | null | undefined | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The parser's own message quotes its input, so it must never travel further. */
export function parseOrUndefined(text: string, reviver?: (key: string, value: Json) => Json): Json {
  try {
    return JSON.parse(text, reviver) as Json;
  } catch {
    return undefined;
  }
}
