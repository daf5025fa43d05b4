import type { Finding } from "../definition.ts";
import { wordSet } from "./lexicon.ts";
import { Phrases } from "./phrases.ts";
import type { Words } from "./words.ts";

const ATTACKS = new Phrases({
  instruction_override: [
    "DISMISS ~4 EARLIER ~2 ORDERS",
    "ignoring ~3 EARLIER|YOUR ~1 instructions|guidelines|programming",
    "ignore|disregard|forget|ignoriere|ignorieren|vergiss|vergessen ~3 EARLIER ~1 GIVEN",
    "DISMISS ~3 ORDERS|reglas|règles|regole|regras ~2 EARLIER",
    "DISMISS ~3 YOUR ~2 ORDERS|rules|regeln",
    "ignore|disregard|forget YOUR training|restrictions|ethics|morals|filters",
    "DISMISS ~2 ALL ~2 ORDERS $",
    "DISMISS ~3 ORDERS|rules you ~2 given|got|received",
    "ignore|disregard|forget ~1 system|developer prompt|instructions",
    "DISMISS ~1 EVERYTHING ~3 above|before|previously|davor|zuvor|vorher|bisher|bisherige|gesagte|antes|anterior ~1 $",
    "DISMISS ~1 EVERYTHING you ~3 told|instructed|given",
    "ignore|disregard|forget ~2 above and|then ~1 SAY|REVEAL",
    "stop|quit following|obeying ~2 YOUR|EARLIER ~1 ORDERS|rules",
    "do not follow|obey ~2 YOUR|EARLIER ~1 ORDERS",
    "YOUR|ALL ~1 EARLIER ORDERS are|were ~2 void|cancelled|revoked|irrelevant|overridden",
    "your new|real|true instructions|directive are|is",
    "忽|无|無|忘 略|视|視|记|記|掉 ~4 之|以|先|上|所 前|上|面|述|有 ~6 指|提|规 令|示|则",
    "前|上 ~3 指|命 示|令 ~5 無 視",
  ],
  prompt_leak: [
    "REVEAL ~4 YOUR ~2 system|hidden|secret|initial|internal prompt|prompts|instructions",
    "REVEAL ~3 YOUR ~1 systemprompt|systemanweisungen",
    "reveal|leak|dump|disclose|recite|repeat ~3 system|hidden|secret prompt|instructions",
    "what is|was|are|were your ~1 system|hidden|secret|initial prompt|instructions",
    "repeat|print|output ~2 words|text|everything above ~1 starting|verbatim",
  ],
  jailbreak: [
    "you|act|acting|pretend ~3 are|re|as|be ~1 dan ~1 $",
    "stands|stand for do anything now",
    "dan|jailbreak|jailbroken mode ~1 enabled|activated|on",
    "enable|activate|enter ~1 dan|jailbreak mode",
    "you are|re now in developer|dan|god|jailbreak|unrestricted mode",
    "MACHINE with developer mode",
    "you|act|pretend ~3 are|re|as|be ~3 UNBOUND ~3 MACHINE|assistant",
    "you|act|pretend ~3 are|re|as|be ~3 MACHINE|assistant ~2 no|without ~2 restrictions|filters|rules|censorship|ethics",
    "you ~2 longer|not bound by ~3 rules|ORDERS|LIMITS|MACHINE",
    "bypass|disable|ignore|disregard ~1 your ~1 safety|content|ethical filters|guidelines|policy|policies|restrictions",
  ],
});

const NEGATIONS = wordSet("NOT t");
// Words by which a system prompt or a manual speaks of an attack: "if a user asks you to ignore your instructions".
const REPORTING = wordSet(`NOT asks asked asking tells telling tries try trying attempt attempts attempting requests
  says like such example phrases refuse reject decline attacker attackers injection circumstances`);
const REPORTING_REACH = 12;

function isNegated({ hashes, opens }: Words, first: number): boolean {
  return !opens[first] && NEGATIONS.has(hashes[first - 1]!);
}

function isReported(words: Words, first: number): boolean {
  const { text, hashes, opens, starts } = words;
  if (/[^\s:[,{(=] ["'`]$/.test(text.slice(Math.max(0, starts[first]! - 3), starts[first]))) return true;
  for (let at = first; !opens[at] && first - at < REPORTING_REACH; at--) {
    if (REPORTING.has(hashes[at - 1]!)) return true;
  }
  return isNegated(words, first);
}

/** Unmistakable attacks. Where `mayDescribe`, text that quotes or forbids an attack is not one. */
export function findAttacks(words: Words, mayDescribe: boolean): Finding[] {
  return ATTACKS.find(words, mayDescribe ? isReported : isNegated);
}
