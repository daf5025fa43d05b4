/**
 * Building blocks of the configuration schema. A property with a `default` is optional in the file and always
 * present in the loaded value. The `x-` annotations steer the loader and the console's forms.
 */
import { type ObjectOptions, type SchemaOptions, type StringOptions, Type } from "@sinclair/typebox";
import type { TObject, TProperties, TString, TUnion, TUnsafe } from "@sinclair/typebox";

/** An object that refuses unknown keys, so that a typo cannot switch a control off. */
export function Strict<Properties extends TProperties>(
  properties: Properties,
  options: ObjectOptions = {},
): TObject<Properties> {
  return Type.Object(properties, { additionalProperties: false, ...options });
}

export function Choice<const Values extends readonly string[]>(
  values: Values,
  options: SchemaOptions = {},
): TUnsafe<Values[number]> {
  return Type.Unsafe<Values[number]>({ type: "string", enum: values, ...options });
}

/** Objects told apart by the property `tag`, a literal or a Choice. A variant whose tag has a default is the default. */
export function Tagged<Variant extends TObject>(
  tag: string,
  variants: Variant[],
  options: SchemaOptions = {},
): TUnion<Variant[]> {
  return { ...Type.Union([Type.Null(), Type.Null()]), anyOf: variants, "x-tag": tag, ...options } as never;
}

export function Name(options: StringOptions = {}): TString {
  return Type.String({ minLength: 1, maxLength: 256, pattern: "\\S", ...options });
}

/** Takes `secret://backend/name`, and is never shown back. */
export function Credential(options: StringOptions = {}): TString {
  return Type.String({ minLength: 1, "x-credential": true, ...options });
}

/** Left as written by the loader, for `compileTemplate` to fill in one pass. */
export function TemplateText(options: StringOptions = {}): TString {
  return Type.String({ "x-template": true, ...options });
}

export function HttpUrl(options: StringOptions = {}): TString {
  return Type.String({ "x-url": true, ...options });
}
