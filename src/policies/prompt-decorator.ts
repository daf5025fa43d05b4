import { type Static, Type } from "@sinclair/typebox";
import { Choice, Name, Strict, TemplateText } from "../../schemas/shapes.ts";
import type { Conversation } from "../core/dialect.ts";
import type { Exchange } from "../core/exchange.ts";
import type { JsonObject } from "../core/json.ts";
import { definePolicy } from "../core/policy.ts";
import { invalidRequest } from "../core/refusal.ts";
import { compileTemplate, fixedLength, renderTemplate, type TemplatePart } from "../core/template.ts";
import { instructionsToTurn, isSystemTurn, operatorTurn, PARAGRAPH, surround, TURN_ROLES } from "./turns.ts";

const BlockSchema = Strict({
  position: Choice(["prepend", "append"], { default: "prepend" }),
  role: Choice(TURN_ROLES, { default: "system" }),
  text: TemplateText({ minLength: 1 }),
  enabled: Type.Boolean({ default: true }),
});

const PromptDecoratorSchema = Strict({
  type: Type.Literal("prompt_decorator"),
  name: Type.Optional(Name()),
  blocks: Type.Array(BlockSchema, { minItems: 1 }),
  merge_system: Type.Boolean({ default: false, description: "Join system blocks to the request's own system prompt." }),
  max_chars: Type.Integer({ minimum: 1, default: 65_536, description: "Of all blocks. More is refused, not cut." }),
});

type PromptDecoratorConfig = Static<typeof PromptDecoratorSchema>;
type Block = Static<typeof BlockSchema> & { parts: TemplatePart[] };
type Additions = Record<Block["position"], JsonObject[]>;

function compile({ blocks }: PromptDecoratorConfig, environment: Record<string, string>): Block[] {
  return blocks
    .filter((block) => block.enabled)
    .map((block) => ({ ...block, parts: compileTemplate(block.text, environment) }));
}

function render(blocks: Block[], maxChars: number, exchange: Exchange): Additions {
  const additions: Additions = { prepend: [], append: [] };
  let room = maxChars;
  for (const { position, role, parts } of blocks) {
    const text = renderTemplate(parts, exchange);
    if ((room -= text.length) < 0)
      throw invalidRequest("decorator_too_large", `the prompt decorator adds more than ${maxChars} characters`);
    if (text.trim() !== "") additions[position].push(operatorTurn(role, text));
  }
  return additions;
}

/** Joins the system blocks to the request's first system prompt, if it has one. Returns what is still to be added. */
function mergeSystem(additions: Additions, exchange: Exchange, conversation: Conversation): Additions {
  const { prepend, append } = additions;
  const { body } = exchange.request;
  const before = prepend
    .filter(isSystemTurn)
    .map(({ content }) => (content as string) + PARAGRAPH)
    .join("");
  const after = append
    .filter(isSystemTurn)
    .map(({ content }) => PARAGRAPH + (content as string))
    .join("");
  instructionsToTurn(exchange, body);
  const system = conversation.turns(body).find(isSystemTurn);
  if (!system) return additions;
  surround(system, before, after, conversation);
  return {
    prepend: prepend.filter((turn) => !isSystemTurn(turn)),
    append: append.filter((turn) => !isSystemTurn(turn)),
  };
}

export const promptDecorator = definePolicy({
  schema: PromptDecoratorSchema,
  phase: "decorate",
  check(config, findings, { environment }) {
    if (fixedLength(compile(config, environment).flatMap((block) => block.parts)) > config.max_chars)
      findings.error(["blocks"], "are longer than max_chars", "shorten them, or raise max_chars");
  },
  create(config, { settings }) {
    const blocks = compile(config, settings.environment);
    return (exchange) => {
      const { conversation } = exchange.dialect;
      if (!conversation || blocks.length === 0) return "skipped";
      const additions = render(blocks, config.max_chars, exchange);
      const turns = conversation.turns(exchange.editBody());
      const { prepend, append } = config.merge_system ? mergeSystem(additions, exchange, conversation) : additions;
      // Some providers take a system prompt only as the first turn, so a merged one stays there.
      turns.splice(config.merge_system && isSystemTurn(turns[0]) ? 1 : 0, 0, ...prepend);
      turns.push(...append);
      return "decorated";
    };
  },
});
