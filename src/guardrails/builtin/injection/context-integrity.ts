import type { Detector, Finding, Source } from "../definition.ts";
import { findAttacks } from "./attacks.ts";
import { findPlanted } from "./planted.ts";
import { findForgedTurns, findHiddenText, findTemplateMarkers } from "./turns.ts";
import { LOOKBEHIND_CHARS, scanWords, settledBefore, type Words } from "./words.ts";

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
  settled: (text) => settledBefore(text),
  lookbehind: LOOKBEHIND_CHARS,
};
