/** Payment cards, IBANs and US Social Security numbers. */
import { digitsOf, endOf, isAlphanumeric, isDigit, isLetter, startsWord, textBefore } from "./reading.ts";
import type { Found } from "./types.ts";

// Longest first: a card may be followed by its security code or expiry date.
const CARD_LAYOUTS = [
  /\d{12,19}(?![a-z\d]|\.\d)/iy,
  /\d{4}([ .-])\d{4}\1\d{4}\1\d{4}\1\d{1,3}(?![a-z\d/])/iy,
  /\d{4}([ .-])(?:\d{4}\1\d{4}\1\d{1,4}|\d{6}\1\d{4,5})(?![a-z\d]|-[a-z\d]{4})/iy,
  /\d{4}([ .-])\d{4}\1\d{4}(?![a-z\d]|[ .-]\d{4})/iy,
];
const CARD_START = /\d{4}[ .-]?\d{4}/y;
// Visa, Mastercard and Mir, American Express, Diners Club, JCB, then Discover, UnionPay, RuPay and Maestro.
const ISSUED =
  /^(?:4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|35\d{14}|(?:1800|2131)\d{11}|6\d{15}|62\d{17})$/;
const CARD_WORD =
  /card|\bcc|\bpan\b|visa|amex|maestro|credit|debit|karte|carte|tarjeta|cart[aã]|kaart|карт|卡|カード|카드/i;

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let place = 0; place < digits.length; place++) {
    const value = (digits.charCodeAt(digits.length - 1 - place) - 48) << (place & 1);
    sum += value > 9 ? value - 9 : value;
  }
  return sum > 0 && sum % 10 === 0;
}

export function cardAt(text: string, start: number): Found | undefined {
  if (endOf(CARD_START, text, start) < 0 || text[start - 1] === "+") return undefined;
  if (".-".includes(text[start - 1] as string) && isDigit(text.charCodeAt(start - 2))) return undefined;
  for (const layout of CARD_LAYOUTS) {
    const end = endOf(layout, text, start);
    if (end < 0) continue;
    const digits = digitsOf(text.slice(start, end));
    if (passesLuhn(digits) && (ISSUED.test(digits) || CARD_WORD.test(textBefore(text, start)))) {
      return { type: "credit_card", start, end };
    }
  }
  return undefined;
}

const SSN = /(?!000|666|9)\d{3}([ .-]?)(?!00)\d\d\1(?!0000)\d{4}(?![a-z\d]|[.-]\d)/iy;
const SSN_WORD = /\bssn|_ssn|\bss ?#|social.?sec|\bsocial\b|tax.?(?:payer.?)?id/i;

export function ssnAt(text: string, start: number): Found | undefined {
  const end = endOf(SSN, text, start);
  if (end < 0) return undefined;
  const isPlain = text[start + 3] === "-" && !(text[start - 1] === "-" && isAlphanumeric(text.charCodeAt(start - 2)));
  return isPlain || SSN_WORD.test(textBefore(text, start, 32)) ? { type: "ssn", start, end } : undefined;
}

const COUNTRIES_BY_IBAN_LENGTH = {
  15: "NO",
  16: "BE",
  18: "DK FI FK FO GL NL SD",
  19: "MK SI",
  20: "AT BA EE KZ LT LU MN XK",
  21: "CH HR LI LV",
  22: "BG BH CR DE GB GE IE ME RS VA",
  23: "AE GI IL IQ OM SO TL",
  24: "AD CZ ES MD PK RO SA SE SK TN VG",
  25: "LY PT ST",
  26: "IS TR",
  27: "BI DJ FR GR IT MC MR SM",
  28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
  29: "BR EG PS QA UA",
  30: "JO KW MU YE",
  31: "MT SC",
  32: "LC",
  33: "RU",
};
const IBAN_LAYOUTS = new Map(
  Object.entries(COUNTRIES_BY_IBAN_LENGTH).flatMap(([length, countries]) => {
    const layout = new RegExp(`[a-z]{2}\\d\\d(?:[ -]?[a-z\\d]){${Number(length) - 4}}(?![a-z\\d])`, "iy");
    return countries.split(" ").map((country) => [country, layout] as const);
  }),
);
const MAX_IBAN_CHARS = 62;
const IBAN_START = /[a-z]{2}\d\d/gi;
const IBAN_SO_FAR = /(?:[ -]?[a-z\d]){0,29}[ -]?$/iy;

function ibanLayoutAt(text: string, start: number): RegExp | undefined {
  if (!isLetter(text.charCodeAt(start)) || !startsWord(text, start)) return undefined;
  return IBAN_LAYOUTS.get(text.slice(start, start + 2).toUpperCase());
}

export function ibanAt(text: string, start: number): Found | undefined {
  const layout = ibanLayoutAt(text, start);
  const end = layout ? endOf(layout, text, start) : -1;
  if (end < 0) return undefined;
  let remainder = 0;
  for (const character of text.slice(start + 4, end) + text.slice(start, start + 4)) {
    const value = Number.parseInt(character, 36);
    if (value >= 0) remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97;
  }
  return remainder === 1 ? { type: "iban", start, end } : undefined;
}

/** The start of what may yet become an IBAN that reaches past `cut`. */
export function openIban(text: string, cut: number): number | undefined {
  const head = text.slice(0, cut);
  IBAN_START.lastIndex = Math.max(0, cut - MAX_IBAN_CHARS);
  while (IBAN_START.test(head)) {
    const start = IBAN_START.lastIndex - 4;
    if (ibanLayoutAt(head, start) && endOf(IBAN_SO_FAR, head, start + 4) >= 0) return start;
  }
  return undefined;
}
