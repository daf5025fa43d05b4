/** Writes the JSON Schemas, the OpenAPI document and the configuration reference. `--check` fails if one is stale. */
import { join } from "node:path";
import type { TSchema } from "@sinclair/typebox";
import { ConfigSchema } from "../src/config/schema.ts";
import { ExternalGuardrailSchema } from "../src/guardrails/external/config.ts";
import { openApiDocument } from "../src/server/admin/openapi/document.ts";
import { configurationReference } from "./configuration-reference.ts";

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

const asJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

const FILES = {
  "schemas/sluice.schema.json": asJson(forEditors("Sluice configuration", ConfigSchema)),
  "schemas/ai-external-guardrail.schema.json": asJson(
    forEditors("An entry of guardrails.external", ExternalGuardrailSchema),
  ),
  "schemas/admin-api.openapi.json": asJson(openApiDocument()),
  "docs/configuration-reference.md": configurationReference(ConfigSchema),
};

/** The formatter owns line breaks and the padding of tables. */
function withoutLayout(text: string): string {
  return text.replace(/\s+|-{3,}/g, "");
}

for (const [path, generated] of Object.entries(FILES)) {
  const file = Bun.file(join(import.meta.dir, "..", path));
  if (withoutLayout(await file.text().catch(() => "")) === withoutLayout(generated)) continue;
  if (process.argv.includes("--check")) {
    console.error(`${path} is stale; run \`bun run schemas\``);
    process.exitCode = 1;
  } else {
    await file.write(generated);
    await Bun.$`${process.execPath} fmt ${file.name}`.quiet().nothrow();
  }
}
