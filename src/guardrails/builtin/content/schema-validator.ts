import type { ErrorObject, Options, ValidateFunction } from "ajv";
import { isObject } from "../../../core/json.ts";
import { compileJavaScriptPattern } from "./linear-pattern.ts";

type Schema = Record<string, unknown>;

const MAX_BYTES = 64 * 1024;
const MAX_DEPTH = 32;

// Ajv tells patterns apart by `toString`.
function linearRegExp(source: string): { test(text: string): boolean; toString(): string } {
  const pattern = compileJavaScriptPattern(source);
  return { test: (text) => pattern.test(text), toString: () => source };
}

const OPTIONS: Options = {
  strictTypes: false,
  strictTuples: false,
  allowMatchingProperties: true,
  validateFormats: false,
  ownProperties: true,
  logger: false,
  code: { regExp: Object.assign(linearRegExp, { code: "linearRegExp" }) },
};

function ajvFor(dialect: string): typeof import("ajv").Ajv {
  if (dialect.includes("draft-07")) return require("ajv").Ajv;
  return dialect.includes("2019-09") ? require("ajv/dist/2019").Ajv2019 : require("ajv/dist/2020").Ajv2020;
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}

function sortKeys(_key: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1))) : value;
}

function compile(schema: Schema): ValidateFunction {
  if (isDeeperThan(schema, MAX_DEPTH)) throw new Error(`the schema is nested deeper than ${MAX_DEPTH} levels`);
  if (Buffer.byteLength(JSON.stringify(schema)) > MAX_BYTES) throw new Error("the schema is larger than 64 KiB");
  // Its validator would return a promise, which is never false.
  if (schema.$async) throw new Error("`$async` is not supported");
  const ajv = new (ajvFor(String(schema.$schema)))(OPTIONS);
  // Ajv's own compares every pair of items.
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    schemaType: "boolean",
    errors: false,
    validate: (isWanted: boolean, items: unknown[]) =>
      !isWanted || new Set(items.map((item) => JSON.stringify(item, sortKeys))).size === items.length,
  });
  const { $schema: dialect, ...rules } = schema;
  if (dialect && !/draft-07|2019-09|2020-12/.test(String(dialect))) {
    throw new Error("`$schema` must name draft-07, 2019-09 or 2020-12");
  }
  return ajv.compile(rules);
}

function namedKeys(schema: unknown): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const { properties } = schema as Schema;
  return [...(isObject(properties) ? Object.keys(properties) : []), ...Object.values(schema).flatMap(namedKeys)];
}

/** A key that the schema does not name is the answer's own text, so it is shown as `*`. */
function safePath(pointer: string, answer: unknown, named: Set<string>): string {
  let holder = answer;
  const steps = pointer
    .split("/")
    .slice(1)
    .map((step) => {
      const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
      const isSafe = Array.isArray(holder) || named.has(key);
      holder = (holder as Schema | undefined)?.[key];
      return isSafe ? step : "*";
    });
  return `/${steps.join("/")}`;
}

/** Throws on a bad schema. The function returned says why a text fails, without quoting it. */
export function schemaValidator(schema: Schema): (text: string | undefined) => string | undefined {
  const validate = compile(schema);
  const named = new Set(namedKeys(schema));
  return (text) => {
    if (text === undefined) return "Schema validation failed: the answer has no content";
    try {
      const answer: unknown = schema.type === "string" ? text : JSON.parse(text);
      if (validate(answer)) return undefined;
      const { instancePath, keyword } = (validate.errors as ErrorObject[]).at(-1) as ErrorObject;
      return `Schema validation failed at ${safePath(instancePath, answer, named)} (keyword: ${keyword})`;
    } catch (error) {
      return `Schema validation failed: the answer is ${error instanceof RangeError ? "nested too deeply" : "not JSON"}`;
    }
  };
}
