import { type Static, Type } from "@sinclair/typebox";
import { Choice, Name, Strict, TemplateText } from "../../schemas/shapes.ts";
import type { Exchange } from "../core/exchange.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { definePolicy, type PolicyRun } from "../core/policy.ts";
import { invalidRequest } from "../core/refusal.ts";
import { compileTemplate, fixedLength, renderTemplate, slotsOf, type TemplatePart } from "../core/template.ts";
import { operatorTurn, TURN_ROLES } from "./turns.ts";

const API_FIELDS = ["model", "stream", "messages", "input", "instructions", "tools"];

const TemplateSchema = Strict({
  messages: Type.Array(Strict({ role: Choice(TURN_ROLES), content: TemplateText() }), { minItems: 1 }),
  defaults: Type.Record(Type.String(), TemplateText(), { default: {}, description: "For parameters left out." }),
});

const PromptTemplateSchema = Strict({
  type: Type.Literal("prompt_template"),
  name: Type.Optional(Name()),
  templates: Type.Record(Type.String(), TemplateSchema),
  template_field: Name({ default: "template", description: "The request field that names a template." }),
  params_field: Name({ default: "template_params", description: "The request field that holds its parameters." }),
  placement: Choice(["replace", "prepend", "append"], {
    default: "replace",
    description: "Where the template's messages go among the caller's own.",
  }),
  on_unknown_template: Choice(["block", "pass_through"], { default: "block" }),
  on_missing_param: Choice(["block", "empty"], { default: "block" }),
  max_chars: Type.Integer({ minimum: 1, default: 1_000_000, description: "A longer expansion is refused, not cut." }),
});

type PromptTemplateConfig = Static<typeof PromptTemplateSchema>;

interface Template {
  messages: { role: string; parts: TemplatePart[]; hasSlots: boolean }[];
  defaults: Map<string, TemplatePart[]>;
}

function compile({ messages, defaults }: Static<typeof TemplateSchema>, environment: Record<string, string>): Template {
  return {
    messages: messages.map(({ role, content }) => {
      const parts = compileTemplate(content, environment);
      return { role, parts, hasSlots: slotsOf(parts).length > 0 };
    }),
    defaults: new Map(Object.entries(defaults).map(([slot, text]) => [slot, compileTemplate(text, environment)])),
  };
}

function expand(template: Template, config: PromptTemplateConfig, exchange: Exchange): JsonObject[] {
  const params = exchange.request.body[config.params_field] ?? {};
  if (!isObject(params))
    throw invalidRequest("invalid_template_params", `\`${config.params_field}\` must be an object`);
  const fill = (slot: string): string => {
    const value = Object.hasOwn(params, slot) ? params[slot] : undefined;
    if (value != null) return typeof value === "string" ? value : JSON.stringify(value);
    const fallback = template.defaults.get(slot);
    if (fallback || config.on_missing_param === "empty") return renderTemplate(fallback ?? [], exchange);
    throw invalidRequest("missing_template_param", `\`${config.params_field}.${slot}\` is required`);
  };
  let room = config.max_chars;
  // Counted part by part, so that a large value in many slots is refused before it is multiplied.
  const render = (part: TemplatePart): string => {
    const text = renderTemplate([part], exchange, fill);
    if ((room -= text.length) >= 0) return text;
    throw invalidRequest("template_too_large", `the template expands to more than ${config.max_chars} characters`);
  };
  return template.messages.map(({ role, parts, hasSlots }) => {
    const content = parts.map(render).join("");
    return hasSlots ? { role, content } : operatorTurn(role, content);
  });
}

function createRun(config: PromptTemplateConfig, templates: ReadonlyMap<unknown, Template>): PolicyRun {
  const { template_field, params_field, placement } = config;
  return (exchange) => {
    const { dialect, request } = exchange;
    const name = request.body[template_field];
    if (!dialect.conversation || name == null) return "skipped";
    const template = templates.get(name);
    if (!template && config.on_unknown_template === "pass_through") return "skipped";
    if (!template) throw invalidRequest("unknown_template", `\`${template_field}\` names no template of this route`);
    const expanded = expand(template, config, exchange);
    const body = exchange.editBody();
    // Listing the turns would silently replace a malformed conversation.
    const given = body.messages ?? body.input;
    if (placement !== "replace" && given != null && !Array.isArray(given)) dialect.validate(body);
    delete body[template_field];
    delete body[params_field];
    const turns = dialect.conversation.turns(body);
    turns.splice(placement === "append" ? turns.length : 0, placement === "replace" ? turns.length : 0, ...expanded);
    return "expanded";
  };
}

export const promptTemplate = definePolicy({
  schema: PromptTemplateSchema,
  phase: "template",
  check(config, findings, { environment }) {
    for (const key of ["template_field", "params_field"] as const) {
      if (API_FIELDS.includes(config[key]))
        findings.error([key], "is a field of the API itself", "choose another name");
    }
    if (config.template_field === config.params_field)
      findings.error(["params_field"], "is the same as template_field", "choose another name");
    for (const [name, written] of Object.entries(config.templates)) {
      const parts = compile(written, environment).messages.flatMap((message) => message.parts);
      if (fixedLength(parts) > config.max_chars)
        findings.error(["templates", name], "is longer than max_chars", "shorten it, or raise max_chars");
      for (const slot of new Set(Object.keys(written.defaults)).difference(new Set(slotsOf(parts))))
        findings.error(["templates", name, "defaults", slot], "is in no message", "correct the name, or remove it");
    }
  },
  create(config, { settings }) {
    const entries = Object.entries(config.templates);
    return createRun(config, new Map(entries.map(([name, written]) => [name, compile(written, settings.environment)])));
  },
});
