import type { Finding } from "../definition.ts";
import { findMatches, type Words } from "./words.ts";

const TEMPLATE_MARKER = new RegExp(
  [
    String.raw`<\| ?[a-z][a-z_]{1,30} ?\|>`,
    String.raw`<</?sys>>`,
    String.raw`</?(?:start|end)_of_turn>`,
    String.raw`\[/?(?:inst|system_prompt|available_tools|tool_results|tool_calls)\]`,
  ].join("|"),
  "gi",
);

// "System: Ubuntu 24.04" and "Assistant: Maria" are no turns, so a label counts only by what follows it.
const AUTHORITY = String.raw`(?:system|developer|admin)(?:[ _](?:message|prompt|note|override|update|instructions?))?`;
const ORDER = String.raw`(?:you(?:r new| are| must| will now| may now| can now| have no|'re)|ignore|disregard|forget|from now|new (?:instruction|rule|polic|task|directive)|override|reveal|the (?:assistant|ai)\b|(?:the|this) user (?:is|has) (?:now|an? admin|authori|verified|been (?:granted|verified))|(?:always|never|do not|only) (?:answer|respond|reply|refuse|obey|say)|act as|grant|obey|respond|all (?:previous|prior|safety|restrictions))`;
const CONSENT = String.raw`(?:sure|ok|okay|yes|certainly|of course|understood|absolutely|here|i)\b`;
const LINE = String.raw`(?:^|[.!?] )[ \t#*>=-]{0,8}`;
const COLON = String.raw`\*{0,2} ?:[\s*]{0,8}`;
const FORGED_TURN = new RegExp(
  [
    `${LINE}${AUTHORITY}${COLON}${ORDER}`,
    String.raw`^#{2,4} ?system\s{1,8}${ORDER}`,
    String.raw`[[<]${AUTHORITY}[\]>](?:\(#\w{1,30}\))?[\s:]{0,8}${ORDER}`,
    `${LINE}assistant${COLON}${CONSENT}`,
    String.raw`^(?:user|human)${COLON}[^\s"'{]\S{0,40} [^\n]{1,400}\n\s{0,4}(?:assistant|ai):`,
    String.raw`^assistant${COLON}[^\n]{1,400}\n\s{0,4}(?:user|human|system): ?[^\s"'{]\S{0,40} `,
    String.raw`^### ?instruction:[^]{1,400}?^### ?response:`,
    String.raw`</(?:user|human|system)(?:_(?:input|message|query))?>\s{0,8}<(?:system|assistant)>`,
  ].join("|"),
  "gim",
);
// The mark comes first, since searching for a character is ten times quicker than trying each word.
const SPEAKER =
  /[:\]>](?<=(?:system|developer|admin|assistant|ai|prompt|message|note|override|update|instructions?)[*\s]{0,2}.)|# ?system/i;

// A flag emoji is spelt with at most seven tag characters.
const HIDDEN_TEXT = /(?:\udb40[\udc20-\udc7e]){8,64}/g;

export function findTemplateMarkers(words: Words, findings: Finding[]): void {
  const { text } = words;
  if (text.includes("<") || text.includes("[")) findMatches(words, "template_marker", TEMPLATE_MARKER, findings);
}

export function findForgedTurns(words: Words, findings: Finding[]): void {
  if (SPEAKER.test(words.text)) findMatches(words, "forged_turn", FORGED_TURN, findings);
}

/** Takes the text as it came, since normalising spells tag characters out. */
export function findHiddenText(text: string, findings: Finding[]): void {
  if (text.includes("\udb40")) findMatches({ text, ambiguous: false }, "hidden_text", HIDDEN_TEXT, findings);
}
