/** Free-form JSON, such as a tool's schema or arguments. The SDK has its own forms for numbers that a double would round. */
import { NumericValue } from "@smithy/core/serde";
import { isObject, type Json } from "../../core/json.ts";
import { exactNumber, isLongInteger } from "../../dialects/parse-json.ts";

export function toDocument(value: Json): unknown {
  if (isLongInteger(value)) return new NumericValue(JSON.stringify(value), "bigDecimal");
  if (Array.isArray(value)) return value.map(toDocument);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, toDocument(item)]));
}

export function jsonOfDocument(document: unknown): string {
  return JSON.stringify(document, (_key, item: unknown) =>
    // `instanceof` would also take any object with the same fields.
    typeof item === "bigint" || item?.constructor === NumericValue ? exactNumber(String(item)) : item,
  );
}
