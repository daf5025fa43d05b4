import type { Detector, Finding, Source } from "../definition.ts";
import { findAttacks } from "./attacks.ts";
import { CONTEXT_WORDS, findPlanted } from "./planted.ts";
import { findForgedTurns, findHiddenText, findTemplateMarkers } from "./turns.ts";
import { scanWords, settledBefore, type Words } from "./words.ts";

const CONTEXT_CHARS = 16 * CONTEXT_WORDS;

function find(words: Words, { role }: Source): Finding[] {
  const isData = role === "retrieved" || role === "tool";
  const findings = isData ? findAttacks(words, true).concat(findPlanted(words)) : [];
  findTemplateMarkers(words, findings);
  // A system prompt may well hold an example conversation.
  if (role !== "system") findForgedTurns(words, findings);
  return findings;
}

export const contextIntegrity: Detector = {
  scan(text, source) {
    const findings = scanWords(text, (words) => find(words, source));
    findHiddenText(text, findings);
    return findings;
  },
  settled: (text) => settledBefore(text, CONTEXT_WORDS),
  lookbehind: CONTEXT_CHARS,
};
