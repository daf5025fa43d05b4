/** Phone numbers have no checksum: one counts if its layout is used for little else, or if a word near it says so. */
import { digitsOf, endOf, isAlphanumeric, isDigit, startsWord, textBefore } from "./reading.ts";
import type { Found } from "./types.ts";

const MIN_DIGITS = 7;
const MAX_DIGITS = 15;
const NUMBER = /(?:\(\+?\d{1,5}\)[ .-]?|\+)?\d{1,15}(?:(?:[ ./-]|[ -]?\(\d{1,5}\)[ -]?)\d{1,11}){0,7}/y;
const NORTH_AMERICAN = /(?:(?:\+|00)?1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]|[2-9]\d\d([.-])\d{3}\1)\d{4}(?!\d|[.-]\d)/y;
const EXTENSION = / ?(?:x|ext\.? ?)\d{1,6}/iy;
const CONTINUES = /[a-z\d_%]|[.:,]\d{1,3}\b|-[a-f\d]{4}/iy;
const LAST_GROUP = /[ ./-]\d+$/;

const INTERNATIONAL = /^\(?\+[1-9](?!\d*\.\d+$)|^\+\d{1,3}\.\d{9,10}$|^00[1-9]\d{0,2}[ -]\(?\d/;
const NATIONAL = [
  // An area code in brackets, which is no year.
  /^\((?!19\d\d|20\d\d)\d{2,5}\) ?\d{2,5}(?:[ -]\d{2,5}){1,3}$/,
  // A trunk prefix, as in most of Europe, Asia, Africa and Oceania.
  /^0[1-9]\d{0,3}[ /-](?:\d{6,8}|\d{2,4}(?:[ -]\d{2,4}){1,3})$/,
  /^0[1-9](?:\.\d\d){4}$/,
  // North America with spaces, China, Russia.
  /^[2-9]\d\d [2-9]\d\d[ -]\d{4}$/,
  /^1[3-9]\d([ -])\d{4}\1\d{4}$/,
  /^8 ?\(\d{3}\) ?\d{3}-\d\d-\d\d$/,
];
const DATE = /^(?:(?:19|20)\d\d([./-])[01]?\d\1[0-3]?\d|[0-3]?\d([./-])[0-3]?\d\2(?:19|20)\d\d)(?!\d)/;
const OTHER_NUMBER = /^(?:\d+\.\d+|(?:19|20)\d\d[/-](?:19|20)\d\d|\d{1,3}(?:\.\d{1,3}){3}|[\d ]*000 ?000)$/;

const NOUN =
  "phone|\\btel\\b|tel[eé]fon|t[eé]l[eé]phone|\\bt[eé]l\\b|\\btlf|\\bmobil|\\bfax|whatsapp|hotline|helpline|landline|msisdn|" +
  "\\bhandy|rufnummer|m[oó]vil|celular|cellulare|telefoon|puhelin|\\bgsm\\b|\\b(?:my|his|her|cell|contact|callback|home|work|office) (?:number|cell)|" +
  "телефон|тел\\.|电话|電話|手机|手機|携帯|전화|هاتف";
const LABEL = "\\b(?:desk|office|home|work|cell|mob|ph|direct|contact|portable|call|dial|ring|sms)";
const VERB = "\\b(?:call|ring|dial|text|sms|messag|reach|contact|answer|ruf|erreich|appel|joign|ll[aá]m|chiam|lig[au])";
const LINK = "\\b(?:at|on|to|from|via|me|us|registered|number|unter|au|al|para)";
const PHONE_BEFORE = new RegExp(
  `(?:${NOUN})[^\\d\\n.,;]{0,24}\\W{0,6}(?:[\\d ()+-]{7,18}(?:,|or|and|/) )?$|${LABEL}\\W{1,4}$|${VERB}[^\\d\\n.]{0,32}${LINK}:? $`,
  "i",
);
const PHONE_AFTER = /[ -]\(?(?:office|fax|mobile|cell|home|work|phone)(?![a-z])/iy;

/** `digit` is the number's first digit, which may follow a plus sign or a bracket. */
export function phoneAround(text: string, digit: number): Found | undefined {
  let start = text[digit - 1] === "+" && startsWord(text, digit - 1) ? digit - 1 : digit;
  if (text[start - 1] === "(" && endOf(NUMBER, text, start - 1) > 0) start--;
  if ("./-".includes(text[start - 1] as string) && isDigit(text.charCodeAt(start - 2))) return undefined;
  let end = endOf(NORTH_AMERICAN, text, start);
  if (end < 0) end = endOfOtherLayout(text, start);
  if (end < 0) return undefined;
  end = Math.max(end, endOf(EXTENSION, text, end));
  return isAlphanumeric(text.charCodeAt(end)) ? undefined : { type: "phone", start, end };
}

function endOfOtherLayout(text: string, start: number): number {
  const startsWithDigit = isDigit(text.charCodeAt(start));
  if (startsWithDigit && text[start - 1] === " " && isDigit(text.charCodeAt(start - 2))) return -1;
  let value = text.slice(start, Math.max(start, endOf(NUMBER, text, start)));
  if (value.length < MIN_DIGITS) return -1;
  const isInternational = INTERNATIONAL.test(value);
  // What follows a number may start with digits too: a time, a count, another number.
  const runsOn = (): boolean => {
    const end = start + value.length;
    return endOf(CONTINUES, text, end) > 0 && endOf(EXTENSION, text, end) < 0;
  };
  if (runsOn()) value = value.replace(/ \d+$/, "");
  while (isInternational && digitsOf(value).length > MAX_DIGITS && LAST_GROUP.test(value))
    value = value.replace(LAST_GROUP, "");
  const count = digitsOf(value).length;
  if (count < MIN_DIGITS || count > MAX_DIGITS || runsOn() || DATE.test(value)) return -1;
  const end = start + value.length;
  if (isInternational && count >= 9) return end;
  const isJoined = text[start - 1] === "-" && isAlphanumeric(text.charCodeAt(start - 2));
  const fewest = value[0] === "(" ? 8 : 9;
  if (!isJoined && count >= fewest && count <= 12 && NATIONAL.some((layout) => layout.test(value))) return end;
  if (OTHER_NUMBER.test(value)) return -1;
  return endOf(PHONE_AFTER, text, end) > 0 || PHONE_BEFORE.test(textBefore(text, start)) ? end : -1;
}
