import type { Detector, Finding } from "../../definition.ts";
import { cardAt, ibanAt, ssnAt } from "./accounts.ts";
import { emailAround, ipv4At, ipv6Around } from "./addresses.ts";
import { assignedSecretAt, connectionStringAround } from "./credentials.ts";
import { fold, originalEnd, originalStart } from "./fold.ts";
import { phoneAround } from "./phone.ts";
import { findPrivateKeys } from "./private-key.ts";
import { endOf, startsWord } from "./reading.ts";
import { settledLength } from "./settled.ts";
import { findTokens } from "./tokens.ts";
import type { Found, SensitiveType } from "./types.ts";

// The one pass over all of the text. Everything else looks only around what this finds.
const CANDIDATE = /[@:=]|\d(?:[\d ()./-]{5}|\d[ -]?[A-Za-z\d]{4})/g;
const DIGITS = /\d+/y;
const SPOKEN_PASSWORD = "assword is";
// The longest context that a rule reads, with room for invisible characters in it.
const LOOKBEHIND = 128;

function numberAt(text: string, digit: number): Found | undefined {
  if (!startsWord(text, digit)) return digit >= 2 ? ibanAt(text, digit - 2) : undefined;
  return cardAt(text, digit) ?? ssnAt(text, digit) ?? ipv4At(text, digit) ?? phoneAround(text, digit);
}

function findAll(text: string, json: boolean): Found[] {
  const found: Found[] = [];
  findPrivateKeys(text, json, found);
  findTokens(text, found);
  // Each kind skips what it has found itself. Kinds may overlap, as any of them may be switched off.
  const reached = { number: 0, email: 0, url: 0, ipv6: 0, assignment: 0 };
  const note = (kind: keyof typeof reached, finding: Found | undefined): void => {
    if (!finding) return;
    found.push(finding);
    reached[kind] = finding.end;
  };
  CANDIDATE.lastIndex = 0;
  for (let match = CANDIDATE.exec(text); match; match = CANDIDATE.exec(text)) {
    const at = match.index;
    const sign = match[0];
    if (sign === "@") note("email", emailAround(text, at));
    else if (sign.length > 1) {
      note("number", numberAt(text, at));
      CANDIDATE.lastIndex = Math.max(reached.number, endOf(DIGITS, text, at));
    } else {
      if (sign === ":" && at >= reached.url) note("url", connectionStringAround(text, at));
      if (sign === ":" && at >= reached.ipv6) note("ipv6", ipv6Around(text, at));
      if (at >= reached.assignment) note("assignment", assignedSecretAt(text, at, json));
    }
  }
  for (let at = text.indexOf(SPOKEN_PASSWORD); at >= 0; at = text.indexOf(SPOKEN_PASSWORD, at + 1)) {
    note("assignment", assignedSecretAt(text, at + SPOKEN_PASSWORD.indexOf("is"), json));
  }
  return found;
}

/** A value as `allow` compares it: without regard to case or, in a number, to its layout. */
function comparable(value: string): string {
  const compact = value.replace(/[ ()-]/g, "");
  return (/^(?:\+|[a-z]{2}\d\d[a-z]{0,4})?\d+$/i.test(compact) ? compact : value).toLowerCase();
}

/** An entry of `allow` that starts with `@` stands for every address at that domain. */
export function sensitiveDataDetector(types: readonly SensitiveType[], allow: readonly string[] = []): Detector {
  const wanted = new Set(types);
  const allowed = new Set(allow.map((value) => comparable(fold(value).text)));
  const isAllowed = (type: SensitiveType, value: string): boolean =>
    allowed.has(comparable(value)) || (type === "email" && allowed.has(value.slice(value.indexOf("@")).toLowerCase()));
  return {
    lookbehind: LOOKBEHIND,
    scan(original, { json = false }) {
      const folded = fold(original);
      const findings: Finding[] = [];
      for (const { type, start, end } of findAll(folded.text, json)) {
        if (!wanted.has(type) || (allowed.size > 0 && isAllowed(type, folded.text.slice(start, end)))) continue;
        findings.push({ type, start: originalStart(folded, start), end: originalEnd(folded, end) });
      }
      return findings;
    },
    settled(original) {
      const folded = fold(original);
      // What may be open in JSON is open in plain text too, apart from a quoted value.
      const cut = Math.min(
        settledLength(folded.text, false),
        original.includes("\\") ? settledLength(folded.text, true) : Infinity,
      );
      return cut > 0 ? originalEnd(folded, cut) : 0;
    },
  };
}
