import { valueAt } from "./edit.ts";

/** The part of JSON Schema, and of Sluice's annotations, that forms are drawn from. */
export interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  const?: string;
  enum?: string[];
  properties?: Record<string, Schema>;
  required?: string[];
  patternProperties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
  "x-tag"?: string;
  "x-credential"?: boolean;
  "x-template"?: boolean;
}

export function choicesOf(schema: Schema | undefined): string[] {
  return schema?.enum ?? (schema?.const === undefined ? [] : [schema.const]);
}

export function recordValueOf(schema: Schema): Schema | undefined {
  return Object.values(schema.patternProperties ?? {})[0];
}

/** The main name of each member of a tagged union. */
export function kindsOf({ anyOf = [], "x-tag": tag = "" }: Schema): string[] {
  return anyOf.flatMap((variant) => choicesOf(variant.properties?.[tag]).slice(0, 1));
}

/** Which member of a tagged union a value is; any other schema is its own. */
export function variantOf(schema: Schema, value: unknown): { kind?: string; variant?: Schema } {
  const tag = schema["x-tag"];
  if (!tag) return { variant: schema };
  const tags = schema.anyOf!.map((variant) => variant.properties![tag]!);
  const kind = String(valueAt(value, [tag]) ?? tags.find((member) => member.default)?.default);
  return { kind, variant: schema.anyOf![tags.findIndex((member) => choicesOf(member).includes(kind))] };
}

export function isRequired(schema: Schema, key: string): boolean {
  return Boolean(schema.required?.includes(key)) && schema.properties?.[key]?.default === undefined;
}

const ABBREVIATIONS = /\b(api|url|id|db|rag|ttl|pii|aws|arn|k)\b/g;

/** `api_key` is "API key". */
export function titleOf(key: string): string {
  const words = key
    .replace(/_(ms|secs)$/, " ($1)")
    .replaceAll("_", " ")
    .replace(ABBREVIATIONS, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}
