import { Type } from "@sinclair/typebox";
import { HttpUrl, TemplateText } from "../../../schemas/shapes.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { compileTemplate, renderTemplate } from "../../core/template.ts";
import { AdapterSchema, defineVendor } from "./vendor.ts";

export const generic = defineVendor({
  schema: AdapterSchema(Type.Literal("generic", { default: "generic" }), {
    url: HttpUrl(),
    auth_header: Type.String({ default: "Authorization", pattern: "^[\\w-]+$" }),
    auth_prefix: Type.String({ default: "Bearer", description: "Empty sends the bare key." }),
    extra: Type.Optional(
      Type.Record(Type.String(), TemplateText(), { description: "More fields of the body. Takes `#{…}` variables." }),
    ),
  }),
  blockMessage: "external guardrail blocked content",
  request(config, { text, model, phase, exchange }, { settings }) {
    const extra: JsonObject = {};
    for (const [field, template] of Object.entries(config.extra ?? {})) {
      extra[field] = renderTemplate(compileTemplate(template, settings.environment), exchange);
    }
    const headers = config.api_key
      ? { [config.auth_header.toLowerCase()]: `${config.auth_prefix} ${config.api_key}`.trim() }
      : {};
    return { url: config.url, headers, json: { ...extra, input: text, model, phase } };
  },
  verdict: (reply) =>
    isObject(reply) && typeof reply.allowed === "boolean"
      ? { allowed: reply.allowed, categories: reply.categories }
      : undefined,
});
