import { Kind, type TObject, type TSchema } from "@sinclair/typebox";
import { Errors } from "@sinclair/typebox/errors";
import { Check } from "@sinclair/typebox/value";
import { closest, distance } from "fastest-levenshtein";
import type { ConfigPath, Findings } from "../core/deployment.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import type { References } from "./references.ts";

/** By the value of `x-url`. */
const URL_SCHEMES: Record<string, string[]> = { true: ["http:", "https:"], redis: ["redis:", "rediss:"] };

function suggestion(word: unknown, known: string[]): string {
  const nearest = typeof word === "string" && known.length > 0 ? closest(word, known) : undefined;
  return nearest && distance(word as string, nearest) <= 3
    ? `did you mean \`${nearest}\`?`
    : `use one of: ${known.join(", ")}`;
}

function valuesOf(schema: TSchema | undefined): string[] {
  return schema?.enum ?? (schema?.const === undefined ? [] : [schema.const]);
}

/** The member of a union that a value is meant to be, whether or not it is a valid one. */
export function variantFor(schema: TSchema, value: unknown): TSchema | undefined {
  const variants: TSchema[] = schema.anyOf;
  const tag: string | undefined = schema["x-tag"];
  if (tag === undefined) {
    const type = Array.isArray(value) ? "array" : typeof value;
    return variants.find((variant) => variant.type === type || (type === "number" && variant.type === "integer"));
  }
  if (!isObject(value)) return undefined;
  const named = (name: unknown): TSchema | undefined =>
    variants.find((variant) => valuesOf(variant.properties[tag]).includes(name as string));
  if (value[tag] != null) return named(value[tag]);
  const byName = schema["x-tag-from-name"] ? named(value.name) : undefined;
  const needed: string | undefined = schema["x-default-tag-needs"];
  if (byName || (needed && !(needed in value))) return byName;
  return variants.find((variant) => variant.properties[tag].default);
}

export function recordValueSchema(schema: TSchema): TSchema | undefined {
  return Object.values<TSchema>(schema.patternProperties ?? {})[0];
}

/**
 * Walks a parsed file beside its schema: fills in defaults, resolves references, and reports every mismatch with its
 * remedy. TypeBox alone would say only that some member of a union failed.
 */
export class Conformer {
  constructor(
    private readonly findings: Findings,
    private readonly references: References,
    /** Called after an error that still leaves a value of the right type. */
    private readonly onRecovered: () => void = () => {},
  ) {}

  conform(schema: TSchema, value: unknown, path: ConfigPath): unknown {
    if (schema.anyOf) return this.#union(schema, value, path);
    if (schema.type === "object") return this.#object(schema, value, path);
    if (schema.type !== "array") return this.#scalar(schema, value, path);
    if (!Array.isArray(value)) return this.#reject(path, "must be a list", "write each entry after a `- `");
    if (value.length < schema.minItems) this.#reject(path, "must not be empty", "add an entry");
    if (value.length > schema.maxItems) this.#reject(path, "is too long", `keep at most ${schema.maxItems} entries`);
    return value.map((item, index) => this.conform(schema.items, item, [...path, index]));
  }

  #union(schema: TSchema, value: unknown, path: ConfigPath): unknown {
    const variant = variantFor(schema, value);
    const tag: string | undefined = schema["x-tag"];
    if (!tag) {
      return variant
        ? this.conform(variant, value, path)
        : this.#reject(path, "has the wrong form", schema.description ?? "see the reference");
    }
    if (!isObject(value)) return this.#reject(path, "must be a map", `write it as keys and values, with \`${tag}\``);
    if (variant)
      return this.conform(variant, { ...value, [tag]: value[tag] ?? valuesOf(variant.properties[tag])[0] }, path);
    const known = (schema.anyOf as TObject[]).flatMap((member) => valuesOf(member.properties[tag]));
    return this.#reject(
      [...path, tag],
      value[tag] == null ? "is required" : "is not supported",
      suggestion(value[tag], known),
    );
  }

  #object(schema: TSchema, value: unknown, path: ConfigPath): unknown {
    if (!isObject(value)) return this.#reject(path, "must be a map", "write it as keys and values");
    const valueSchema = recordValueSchema(schema);
    if (valueSchema) {
      return Object.fromEntries(
        Object.entries(value).flatMap(([key, item]) => {
          // `{name:sk-123}` parses as a key with no value, so such a key may hold a secret.
          if (item !== null || !(valueSchema["x-credential"] || key.includes(":")))
            return [[key, this.conform(valueSchema, item, [...path, key])]];
          return this.#reject(path, "has an entry with no value", "write `name: value`, with the space") ?? [];
        }),
      );
    }
    const properties: Record<string, TSchema> = schema.properties;
    for (const key in value) {
      if (Object.hasOwn(properties, key)) continue;
      // `{api_key:sk-123}` parses as one key, so a key that is no plain word may hold a secret.
      const isWord = /^[A-Za-z_]{1,40}\d?$/.test(key) || Object.hasOwn(properties, key.replaceAll("-", "_"));
      if (isWord) this.#reject([...path, key], "is not a known key", suggestion(key, Object.keys(properties)));
      else this.#reject(path, "has a key that is not known", "put a space after each colon, and check the key names");
      this.onRecovered();
    }
    const conformed: JsonObject = {};
    for (const key in properties) {
      const property = properties[key] as TSchema;
      const given = value[key] ?? property.default;
      if (given !== undefined) conformed[key] = this.#property(property, given, [...path, key]) as JsonObject;
      else if (value[key] === null) this.#reject([...path, key], "is empty", "give it a value, or remove the key");
      else if (schema.required?.includes(key)) {
        const choices = valuesOf(property);
        this.#reject([...path, key], "is required", choices.length > 0 ? suggestion(undefined, choices) : "add it");
      }
    }
    return conformed;
  }

  #property(schema: TSchema, given: unknown, path: ConfigPath): unknown {
    const value = this.conform(schema, given, path);
    if (value !== undefined || typeof schema.default !== "number") return value;
    this.onRecovered();
    return schema.default;
  }

  #scalar(schema: TSchema, given: unknown, path: ConfigPath): unknown {
    if (schema[Kind] === "Unknown") return given;
    const value = typeof given === "string" ? this.references.resolve(given, schema, path) : given;
    if (value === undefined) return undefined;
    const choices = valuesOf(schema);
    if (choices.length > 0) {
      return choices.includes(value as string)
        ? value
        : this.#reject(path, "is not an allowed value", suggestion(value, choices));
    }
    if (schema.type === "string" && typeof value !== "string")
      return this.#reject(path, "must be text", "put it in quotes");
    if (typeof value === "string" && value.includes("\uFFFD"))
      return this.#reject(path, "is not UTF-8 text", "save the file as UTF-8");
    if (!Check(schema, value)) {
      if (value === "") return this.#reject(path, "is empty", "give it, or the variable that it names, a value");
      if (schema.type === "boolean") return this.#reject(path, "is not valid", "write true or false");
      if (schema.minimum !== undefined && schema.maximum !== undefined) {
        const kind = schema.type === "integer" ? "whole number" : "number";
        return this.#reject(path, "is not valid", `write a ${kind} from ${schema.minimum} to ${schema.maximum}`);
      }
      const expected = (Errors(schema, value).First()?.message ?? "").replace(/^Expected /, "");
      return this.#reject(path, "is not valid", `expected ${expected}`);
    }
    if (schema["x-url"]) this.#checkUrl(value as string, schema["x-url"], path);
    return value;
  }

  #checkUrl(text: string, kind: true | string, path: ConfigPath): void {
    const url = URL.parse(text);
    const schemes = URL_SCHEMES[String(kind)] ?? [];
    if (!url || !schemes.includes(url.protocol))
      this.#reject(path, "is not a supported URL", `start it with ${schemes.join("// or ")}//`);
    else if (kind === true && (url.username || url.password))
      this.#reject(path, "holds a user name or password", "use `api_key` instead");
  }

  #reject(path: ConfigPath, message: string, remedy: string): undefined {
    this.findings.error(path, message, remedy);
    return undefined;
  }
}
