/** Keys and tokens that their own shape gives away. */
import { asciiClass, endOf, isIdentifier, startsWord, textBefore } from "./reading.ts";
import type { Found } from "./types.ts";

const SHORTEST = 20;
const isTokenCode = asciiClass(/[\w.+/=~-]/);
const REST_OF_RUN = /[\w.+/=~-]*/y;

const UNMISTAKABLE = [
  // Clouds and hosting
  "(?:AKIA|ASIA|ABIA|ACCA)[A-Z\\d]{16}(?![A-Z\\d])",
  "ABSK[A-Za-z\\d+/]{60,}=*",
  "AIza[\\w-]{35,}",
  "ya29\\.[\\w.-]{30,}[\\w-]",
  "GOCSPX-[\\w-]{24,}",
  "LTAI[A-Za-z\\d]{16,}",
  "do[opr]_v1_[a-f\\d]{64}",
  "dapi[a-f\\d]{32}",
  "hv[sb]\\.[\\w-]{24,}",
  "sbp_[a-f\\d]{40}",
  "AGE-SECRET-KEY-1[A-Z\\d]{58}",
  // Version control and registries
  "gh[pousr]_[A-Za-z\\d]{30,}",
  "github_pat_\\w{40,}",
  "gl(?:pat|dt|rt|ptt|cbt|oas)-[\\w-]{20,}",
  "AT[AC]TT3[\\w=-]{40,}",
  "npm_[A-Za-z\\d]{36,}",
  "pypi-AgE[\\w-]{50,}",
  "dckr_pat_[\\w-]{24,}",
  // Model providers
  "(?:hf|r8)_[A-Za-z\\d]{30,}",
  "(?:gsk_|xai-|pplx-)[A-Za-z\\d]{40,}",
  "(?:nvapi-|pcsk_|lsv2_(?:pt|sk)_)[\\w-]{40,}",
  // Payments
  "[sr]k_(?:live|test|prod)_[A-Za-z\\d]{16,}",
  "whsec_[A-Za-z\\d+/]{24,}=*",
  "sq0(?:atp|csp)-[\\w-]{22,}",
  "shp(?:at|ca|pa|ss)_[a-fA-F\\d]{32}",
  // Messaging
  "(?:xox[abeoprs]|xapp)-\\d[A-Za-z\\d-]{14,}",
  "hooks\\.slack\\.com/(?:services|workflows|triggers)/[\\w/]{30,}",
  "discord(?:app)?\\.com/api/webhooks/\\d{15,22}/[\\w-]{40,}",
  "SG\\.[\\w-]{20,24}\\.[\\w-]{39,}",
  "xkeysib-[\\w-]{64,}",
  "lin_api_[A-Za-z\\d]{40}",
].join("|");

interface Shape {
  type: Found["type"];
  pattern: RegExp;
  accepts(value: string): boolean;
}

const SHAPES: Shape[] = [
  { type: "api_key", pattern: new RegExp(UNMISTAKABLE, "g"), accepts: (value) => !/x{12}/i.test(value) },
  // OpenAI, Anthropic and their many imitators, but not `sk-learn-tutorial-for-beginners`.
  {
    type: "api_key",
    pattern: /\bsk[-_][\w-]{20,}|\b(?:SK|key-)[a-f\d]{32}\b/g,
    accepts: (value) => /[A-Za-z\d]{16}|^sk-(?:proj|ant|svcacct|admin)-.{32}/.test(value) && !/x{12}/i.test(value),
  },
  {
    type: "jwt",
    pattern: /eyJ[\w-]{8,}(?:\.[\w-]*\.[\w-]*(?:\.[\w-]+){0,2}|\.eyJ[\w-]*)?/g,
    accepts: (value) => value.includes("."),
  },
];
const ANY_SHAPE = new RegExp(SHAPES.map(({ pattern }) => pattern.source).join("|"));
const SCHEME_BEFORE = /(?:\bbearer|authorization\W{1,6}(?:basic|token)) $/i;
const AWS_SECRET = /^[A-Za-z\d+/]{40}\.?$/;
const AWS_BEFORE = /aws|secret|AKIA/i;

function isRandom(value: string): boolean {
  return /\d/.test(value) ? /[a-z]/i.test(value) : (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 7;
}

function findInRun(text: string, runStart: number, end: number, found: Found[]): void {
  const start = text[runStart - 1] === "\\" && startsWord(text, runStart + 1) ? runStart + 1 : runStart;
  const run = text.slice(start, end);
  const count = found.length;
  for (const { type, pattern, accepts } of ANY_SHAPE.test(run) ? SHAPES : []) {
    for (const { 0: value, index } of run.matchAll(pattern)) {
      if (accepts(value)) found.push({ type, start: start + index, end: start + index + value.length });
    }
  }
  if (found.length > count) return;
  const isAnnounced =
    (text[start - 1] === " " && SCHEME_BEFORE.test(textBefore(text, start, 28))) ||
    (AWS_SECRET.test(run) && /[A-Z]/.test(run) && /[a-z]/.test(run) && AWS_BEFORE.test(textBefore(text, start)));
  if (isAnnounced && isRandom(run) && !isIdentifier(run))
    found.push({ type: "api_key", start, end: run.endsWith(".") ? end - 1 : end });
}

/** Looks only at long unbroken runs. It probes backwards from where one would have to reach, so it skips most prose. */
export function findTokens(text: string, found: Found[]): void {
  for (let start = 0; start + SHORTEST <= text.length;) {
    let probe = start + SHORTEST - 1;
    while (probe >= start && isTokenCode(text.charCodeAt(probe))) probe--;
    if (probe < start) {
      probe = endOf(REST_OF_RUN, text, start);
      findInRun(text, start, probe, found);
    }
    start = probe + 1;
  }
}
