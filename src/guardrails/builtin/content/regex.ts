import { Type } from "@sinclair/typebox";
import type { RE2JS } from "re2js";
import { Choice } from "../../../../schemas/shapes.ts";
import { invalidRequest } from "../../../core/refusal.ts";
import { BuiltinSchema, defineBuiltin, type Detector, type Finding } from "../definition.ts";
import { checkRestore, Restore } from "./restore.ts";
import { compilePattern } from "./linear-pattern.ts";

const TYPE = "regex";
const ENOUGH_TO_RECORD = 32;
const BUDGET_US = 500_000;
const BUDGET_US_PER_CHAR = 10;

/**
 * One search is linear, but a search after each match could read to the end every time, as with `a*b|a`.
 * So searches run in windows of a few times `reach`, which grow only for a match that fills one.
 */
function* matchesOf(pattern: RE2JS, text: string, reach: number): Generator<Finding> {
  let size = 4 * reach;
  for (let position = 0; position < text.length;) {
    const offset = Math.max(0, position - 1);
    const limit = Math.min(text.length, position + size);
    const isLast = limit === text.length;
    const matcher = pattern.matcher(text.slice(offset, limit));
    let next = isLast ? limit : limit - reach;
    size = 4 * reach;
    for (let isFound = matcher.find(position - offset); isFound; isFound = matcher.find()) {
      const start = offset + matcher.start();
      const end = offset + matcher.end();
      if (start >= next && !isLast) break;
      if (end === limit && !isLast) {
        next = start;
        size = 2 * (limit - position);
        break;
      }
      if (end > start) yield { type: TYPE, start, end };
      next = Math.max(next, end);
    }
    position = next;
  }
}

/** With no `reach` to bound them, such searches are stopped by their CPU time, which no other thread's load adds to. */
function* withinBudget(matches: Iterable<Finding>, chars: number): Generator<Finding> {
  const before = process.threadCpuUsage();
  for (const match of matches) {
    if (process.threadCpuUsage(before).user > BUDGET_US + BUDGET_US_PER_CHAR * chars) {
      const message = "a regex guardrail takes too long to mask this text; give it a `max_match_length`";
      throw invalidRequest("pattern_too_costly", message, 422);
    }
    yield match;
  }
}

const STRING_CONTENT = /(?:[^"\\]|\\["\\]?)+/g;
const JSON_PUNCTUATION = /^[\s:,[\]{}]*$/;

/** The parts of a match that a mask can replace in JSON: between its quotes, and with whole escapes. */
function withinStrings(text: string, finding: Finding): Finding[] {
  const splitsEscape = (position: number): boolean => {
    let first = position;
    while (first > finding.start - 64 && text[first - 1] === "\\") first--;
    return (position - first) % 2 === 1;
  };
  const start = finding.start - Number(splitsEscape(finding.start));
  const value = text.slice(start, finding.end + Number(splitsEscape(finding.end)));
  const parts = [...value.matchAll(STRING_CONTENT)].filter(([part]) => part === value || !JSON_PUNCTUATION.test(part));
  return parts.map(({ 0: part, index }) => ({ type: TYPE, start: start + index, end: start + index + part.length }));
}

export function patternDetector(patterns: RE2JS[], maxLength: number | undefined, masks: boolean): Detector {
  const scan: Detector["scan"] = (text, { json }) => {
    const search = (pattern: RE2JS): Iterable<Finding> => {
      if (maxLength !== undefined) return matchesOf(pattern, text, maxLength + 1);
      const matches = matchesOf(pattern, text, text.length);
      return masks ? withinBudget(matches, text.length) : matches.take(ENOUGH_TO_RECORD);
    };
    const findings = patterns.filter((pattern) => pattern.test(text)).flatMap((pattern) => [...search(pattern)]);
    return json && masks ? findings.flatMap((finding) => withinStrings(text, finding)) : findings;
  };
  if (maxLength === undefined) return { scan };
  return { scan, lookbehind: maxLength + 1, settled: (text) => Math.max(0, text.length - maxLength) };
}

export const regex = defineBuiltin({
  schema: BuiltinSchema(["regex"], {
    patterns: Type.Array(Type.String({ minLength: 1, maxLength: 8192 }), {
      minItems: 1,
      description: "In RE2 syntax. Flags go in front, as in `(?i)`.",
    }),
    action: Choice(["block", "mask", "flag", "log", "allow"], {
      default: "block",
      description: "`allow` blocks a text that matches no pattern. `log` is the same as `flag`.",
    }),
    restore: Restore,
    max_match_length: Type.Optional(
      Type.Integer({
        minimum: 1,
        maximum: 16_384,
        description: "No match is longer than this, so a stream need hold back no more. Unset, a stream is held whole.",
      }),
    ),
  }),
  sides: ["input", "output"],
  policySides: [],
  check({ patterns, action, restore }, findings) {
    checkRestore({ action, restore }, findings);
    for (const [index, source] of patterns.entries()) {
      try {
        compilePattern(source);
      } catch (error) {
        const remedy = "use RE2 syntax, which has no lookahead, lookbehind or backreference";
        findings.error(["patterns", index], (error as Error).message, remedy);
      }
    }
  },
  create({ patterns: sources, action, restore, max_match_length }) {
    const patterns = sources.map(compilePattern);
    if (action !== "allow") {
      const detector = patternDetector(patterns, max_match_length, action === "mask");
      return { detector, action: action === "log" ? "flag" : action, restore };
    }
    const matches = (text: string | undefined): boolean => patterns.some((pattern) => pattern.test(text ?? ""));
    return {
      action: "block",
      judge: (texts) => (texts.every(matches) ? undefined : "the text matches none of the allowed patterns"),
    };
  },
});
