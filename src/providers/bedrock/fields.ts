/** Reading a chat request's fields, and refusing by name those that Converse has no place for. */
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { invalidRequest, type Refusal } from "../../core/refusal.ts";

// Any other key may be the caller's own text, which no error repeats.
const FIELD_NAME = /^[A-Za-z_]{1,40}$/;

export function unsupported(feature: string): Refusal {
  return invalidRequest("unsupported_parameter", `Bedrock cannot honour ${feature}`);
}

export function invalid(path: string, expected: string): Refusal {
  return invalidRequest("invalid_body", `\`${path}\` must be ${expected}`);
}

export function objectAt(value: Json, path: string): JsonObject {
  if (!isObject(value)) throw invalid(path, "an object");
  return value;
}

export function stringAt(value: Json, path: string): string {
  if (typeof value !== "string") throw invalid(path, "a string");
  return value;
}

/** A field passes if it is `known`, null, empty, or set to the value in `neutral` that asks for nothing. */
export function refuseOtherFields(
  holder: JsonObject,
  known: ReadonlySet<string>,
  prefix: string,
  neutral: JsonObject = {},
): void {
  for (const [key, value] of Object.entries(holder)) {
    if (value == null || known.has(key) || Bun.deepEquals(value, neutral[key])) continue;
    if (typeof value === "object" && Object.keys(value).length === 0) continue;
    throw unsupported(FIELD_NAME.test(key) ? `\`${prefix}${key}\`` : `an unknown field of \`${prefix}*\``);
  }
}
