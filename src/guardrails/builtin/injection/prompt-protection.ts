import type { Detector, Finding, Source } from "../definition.ts";
import { findAttacks } from "./attacks.ts";
import { findSuspect, type Model } from "./model.ts";
import { normalise } from "./normalise.ts";
import { findMatches, LOOKBEHIND_CHARS, scanWords, settledBefore, type Words } from "./words.ts";

interface Options {
  /** Without one, only `patterns` are looked for. */
  model: Model | undefined;
  threshold: number;
  patterns: string[];
}

export function promptProtection({ model, threshold, patterns }: Options): Detector {
  const phrases = patterns.map((pattern) => normalise(pattern).text.trim() || pattern);
  const sources = phrases.map((phrase) => phrase.split(/\s+/).map(RegExp.escape).join("\\s+"));
  const custom = sources.length > 0 ? new RegExp(sources.join("|"), "gi") : undefined;
  const heldWords = Math.max(0, ...phrases.map((phrase) => phrase.split(/\W/).length + 1));

  function find(words: Words, { role, kind }: Source): Finding[] {
    let findings = model ? findAttacks(words, role !== "user") : [];
    // Giving orders is a system prompt's job, and documents are full of them, so only a user's words are scored.
    if (model && role === "user" && kind === "content")
      findings = findings.concat(findSuspect(words, model, threshold));
    if (custom) findMatches(words, "custom_pattern", custom, findings);
    return findings;
  }

  return {
    scan: (text, source) => scanWords(text, (words) => find(words, source)),
    settled: (text) => settledBefore(text, heldWords),
    lookbehind: LOOKBEHIND_CHARS,
  };
}
