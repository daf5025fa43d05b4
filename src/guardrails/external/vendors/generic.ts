import { Type } from "@sinclair/typebox";
import { HttpUrl, TemplateText } from "../../../../schemas/shapes.ts";
import type { BuildContext } from "../../../core/deployment.ts";
import { isObject, type JsonObject } from "../../../core/json.ts";
import { compileTemplate, renderTemplate } from "../../../core/template.ts";
import { AdapterSchema, defineVendor, type Subject } from "../vendor.ts";
import { AUTH_FIELDS, configuredAuth } from "../wire.ts";

function extraFields(
  { extra }: { extra?: Record<string, string> },
  { exchange }: Subject,
  { settings }: BuildContext,
): JsonObject | undefined {
  if (!extra) return undefined;
  const fields: JsonObject = {};
  for (const [field, template] of Object.entries(extra)) {
    fields[field] = renderTemplate(compileTemplate(template, settings.environment), exchange);
  }
  return fields;
}

export const generic = defineVendor({
  schema: AdapterSchema(Type.Literal("generic", { default: "generic" }), {
    url: HttpUrl(),
    ...AUTH_FIELDS,
    extra: Type.Optional(
      Type.Record(Type.String(), TemplateText(), { description: "More fields of the body. Takes `#{…}` variables." }),
    ),
  }),
  blockMessage: "external guardrail blocked content",
  circumstances: extraFields,
  request(config, subject, context) {
    const own = { input: subject.text, model: subject.model, phase: subject.phase };
    const extra = extraFields(config, subject, context);
    return { url: config.url, headers: configuredAuth(config), json: extra ? { ...extra, ...own } : own };
  },
  verdict: (reply) =>
    isObject(reply) && typeof reply.allowed === "boolean"
      ? { allowed: reply.allowed, categories: reply.categories }
      : undefined,
});
