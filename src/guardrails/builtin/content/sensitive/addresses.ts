/** E-mail and IP addresses. */
import { isIPv6 } from "node:net";
import {
  asciiClass,
  endOf,
  isAlphanumeric,
  isDigit,
  isEscapeLetter,
  startsWord,
  textBefore,
  UNSPACED,
} from "./reading.ts";
import type { Found } from "./types.ts";

const MAX_LOCAL_PART = 64;
// Text in a script without spaces runs right up to an address, so a part is in such a script or free of it.
const LETTER =
  "a-zA-Z\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u052f\\u0531-\\u0586\\u05d0-\\u05ea\\u0620-\\u065f\\u0671-\\u06d3\\u0900-\\u0963\\u0980-\\u0dff\\u10a0-\\u10ff\\u1e00-\\u1fff";
const UNSPACED_LETTER = `${UNSPACED}\\uac00-\\ud7a3`;
// oxlint-disable-next-line no-misleading-character-class -- a combining mark counts as a letter
const LOCAL_CHARACTER = new RegExp(`[${LETTER}\\d._%+'-]`, "y");
const UNSPACED_LOCAL_PART = new RegExp(`[${UNSPACED_LETTER}]{1,8}$`);
const DOMAIN = new RegExp(
  `(?:(?:[${LETTER}\\d-]{1,63}|[${UNSPACED_LETTER}]{1,8})\\.){1,8}(?:xn--[a-z\\d-]{2,59}|[${LETTER}]{2,24}|[${UNSPACED_LETTER}]{2,3})`,
  "y",
);
const NOT_MAIL = /^git@|@\dx\.(?:png|jpe?g|gif|webp|svg|avif)$|\.(?:service|socket|js|ts|json|tgz|patch)$/i;
const URL_USER = /:\/\/(?:[^\s/:"]*:)?$/;
const isPunctuation = asciiClass(/[.%+'-]/);

export function emailAround(text: string, at: number): Found | undefined {
  let start = at;
  while (start > 0 && at - start < MAX_LOCAL_PART && endOf(LOCAL_CHARACTER, text, start - 1) > 0) start--;
  if (start < at - 1 && isEscapeLetter(text, start)) start++;
  while (isPunctuation(text.charCodeAt(start))) start++;
  if (start === at && text.charCodeAt(at - 1) > 0xff)
    start -= UNSPACED_LOCAL_PART.exec(textBefore(text, at, 8))?.[0].length ?? 0;
  const end = start < at ? endOf(DOMAIN, text, at + 1) : -1;
  if (end < 0 || NOT_MAIL.test(text.slice(start, end))) return undefined;
  if (":/".includes(text[start - 1] as string) && URL_USER.test(textBefore(text, start))) return undefined;
  return { type: "email", start, end };
}

const OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
const IPV4 = new RegExp(`${OCTET}(?:\\.${OCTET}){3}(?![a-zA-Z\\d]|\\.\\d)`, "y");
// This host, masks and whole networks identify nobody.
const NOBODY = /^(?:0|127|255)\.|\.0\.0$/;
const VERSION_BEFORE =
  /(?:\b(?:v|ver|version|release|build|firmware|section|chapter|clause|ec)\b\W{0,4}|version\W{0,4}|[a-z]\/|[=~<>]=)$/i;
const OUTLINE_NUMBER = /^\d\.\d\d?\.\d\d?\.\d\d?$/;
const NETWORK_WORD = /\bip|addr|host|server|dns|ping|gateway|:\/\//i;

export function ipv4At(text: string, start: number): Found | undefined {
  const end = endOf(IPV4, text, start);
  if (end < 0 || (text[start - 1] === "." && isDigit(text.charCodeAt(start - 2)))) return undefined;
  const value = text.slice(start, end);
  if (NOBODY.test(value) || VERSION_BEFORE.test(textBefore(text, start, 16))) return undefined;
  if (OUTLINE_NUMBER.test(value) && !NETWORK_WORD.test(textBefore(text, start))) return undefined;
  return { type: "ip_address", start, end };
}

const IPV6 = /[\da-f]{3,4}(?:::?[\da-f]{1,4}){1,7}(?:(?:\.\d{1,3}){3})?(?![a-z\d]|:[\da-f]{1,4}:)/iy;
const isHex = asciiClass(/[\da-f]/i);

/** `colon` is the address's first. */
export function ipv6Around(text: string, colon: number): Found | undefined {
  let start = colon;
  while (colon - start < 4 && isHex(text.charCodeAt(start - 1))) start--;
  if (colon - start < 3 || !startsWord(text, start)) return undefined;
  if (
    text[start - 1] === ":" &&
    isHex(text.charCodeAt(start - 2)) &&
    !isAlphanumeric(text.charCodeAt(start - 6)) &&
    isHex(text.charCodeAt(start - 3))
  ) {
    return undefined;
  }
  const end = endOf(IPV6, text, start);
  if (end < 0) return undefined;
  const value = text.slice(start, end);
  // `100::2` is a slice, and `face::add` a path.
  const isLikely = /^(?:[23]\w{3}:|f[cde]\w\w:)|(?::\w+){3}/i.test(value) && /\d/.test(value);
  return isLikely && isIPv6(value) ? { type: "ip_address", start, end } : undefined;
}
