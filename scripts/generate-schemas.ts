/** Writes the config's JSON Schemas and the admin API's OpenAPI document. With `--check`, fails if they are stale. */
import { join } from "node:path";
import type { TSchema } from "@sinclair/typebox";
import { ConfigSchema } from "../src/config/schema.ts";
import { ExternalGuardrailSchema } from "../src/guardrails/external/config.ts";
import { openApiDocument } from "../src/server/admin/openapi/document.ts";

const REFERENCE = { type: "string", pattern: "\\$\\{[A-Za-z_]\\w*(:-[^}]*)?\\}" };

/** The schema of the loaded value, loosened to that of the file: defaults may be left out, and `${VAR}` fits anywhere. */
function asWritten(schema: TSchema, union?: TSchema): object {
  const { description, default: fallback, ...rest } = schema;
  const notes = { description, default: fallback };
  // Strict validators refuse keywords that they do not know.
  const rules = Object.fromEntries(Object.entries(rest).filter(([keyword]) => !keyword.startsWith("x-")));
  const tag: string | undefined = union?.["x-tag"];
  for (const keyword of ["properties", "patternProperties"]) {
    rules[keyword] &&= Object.fromEntries(
      Object.entries<TSchema>(schema[keyword]).map(([key, value]) => [key, key === tag ? value : asWritten(value)]),
    );
  }
  rules.items &&= asWritten(schema.items);
  rules.anyOf &&= schema.anyOf.map((variant: TSchema) => asWritten(variant, schema));
  rules.required &&= schema.required.filter(
    (key: string) => schema.properties[key].default === undefined && !(key === tag && union?.["x-tag-from-name"]),
  );
  const refusesReference =
    ["integer", "number", "boolean"].includes(schema.type) || schema.enum || schema.const || schema.pattern;
  return { ...notes, ...(refusesReference ? { anyOf: [rules, REFERENCE] } : rules) };
}

function forEditors(title: string, schema: TSchema): object {
  return { $schema: "http://json-schema.org/draft-07/schema#", title, ...asWritten(schema) };
}

const FILES = {
  "sluice.schema.json": forEditors("Sluice configuration", ConfigSchema),
  "ai-external-guardrail.schema.json": forEditors("An entry of guardrails.external", ExternalGuardrailSchema),
  "admin-api.openapi.json": openApiDocument(),
};

for (const [name, generated] of Object.entries(FILES)) {
  const file = Bun.file(join(import.meta.dir, "../schemas", name));
  // Compared as values, since the formatter owns the layout.
  if (JSON.stringify(await file.json().catch(() => null)) === JSON.stringify(generated)) continue;
  if (process.argv.includes("--check")) {
    console.error(`schemas/${name} is stale; run \`bun run schemas\``);
    process.exitCode = 1;
  } else {
    await file.write(`${JSON.stringify(generated, null, 2)}\n`);
    await Bun.$`${process.execPath} fmt ${file.name}`.quiet().nothrow();
  }
}
