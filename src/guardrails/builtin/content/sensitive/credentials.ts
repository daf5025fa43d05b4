/** Secrets that only their surroundings give away: `password = "..."`, and URLs that hold a password. */
import { asciiClass, endOf, isIdentifier, textBefore } from "./reading.ts";
import type { Found } from "./types.ts";

// As the inside of a class. Scripts without spaces, and their punctuation, end a value too.
const BREAKS = "\\s\"'`\\\\<>\\u0e01-\\u0e5b\\u2e80-\\uffff";
const STAND_IN =
  /^(?:[<[{(%$#]\W?[a-z_][\w .:-]*[>\]})%]+s?|\$\{.*|\{\{.*|\$[a-z_]+|\$\(.*|%s|[*x.•_-]+|(?:your|my|the|some|enter|insert|example)?[ _-]?(?:\w+[ _-])?(?:pass(?:word|wd)?|pwd|secret|token|key)(?:[ _-]here)?|secret:\/\/.*|string|null|none|true|false|undefined|required|optional|redacted|hidden|text|include|omit|same-origin)$/i;

const URL_WITH_PASSWORD = new RegExp(`://[^${BREAKS}:/]{0,128}:([^${BREAKS}/]{1,256})@[\\w[]`, "y");
const REST_OF_URL = new RegExp(`(?:[^${BREAKS}]*[\\w/\\]=])?`, "y");
const isSchemeCode = asciiClass(/[a-z\d+]/i);

export function connectionStringAround(text: string, colon: number): Found | undefined {
  URL_WITH_PASSWORD.lastIndex = colon;
  const password = URL_WITH_PASSWORD.exec(text)?.[1];
  if (password === undefined || (STAND_IN.test(password) && !/^\w*secret$/i.test(password))) return undefined;
  let start = colon;
  while (colon - start < 32 && isSchemeCode(text.charCodeAt(start - 1))) start--;
  return { type: "connection_string", start, end: endOf(REST_OF_URL, text, URL_WITH_PASSWORD.lastIndex) };
}

const PASSWORD_NAME =
  /(?:pass(?:word|wd|phrase|wort|code)|[_.]pass|pwd|kennwort|contraseña|mot de passe|senha|пароль|密码|パスワード)$/i;
const KEY_NAME =
  /(?:secret|token|(?:api|access|secret|private|auth|account|app|license|master|signing|encryption|subscription)[ _-]?key|key_base)$/i;
const isPadding = asciiClass(/[ \t"'\\\]*]/);
const MAX_PADDING = 24;
const MAX_JUDGED = 128;
const OPERATOR = /(?::=|=>|[:=]|is:? )(?:\*\* )?[ \t]{0,8}(\\?"|['`])?/y;
const BARE_VALUE = new RegExp(`(?:[^${BREAKS};&]|&(?!\\w{1,24}=)){1,${MAX_JUDGED}}`, "y");
const REST_OF_VALUE = new RegExp(`[^${BREAKS};&]*`, "y");
const CODE = /^[a-z_$@][\w$]*(?:[!?]?(?:\.|->|::)[a-z_$][\w$]*)+!?$|^[\w$.?!]*[([]|^[=/~{]|^\.\.?\/|^https?:/i;

const quotedValue = (character: string): RegExp => new RegExp(`(?:${character}){0,${MAX_JUDGED}}`, "y");
const QUOTED_VALUES: Record<string, RegExp> = {
  '"': quotedValue('[^"\\\\\\n]|\\\\.'),
  '\\"': quotedValue('[^"\\\\\\n]|\\\\[^"\\n]'),
  "'": quotedValue("[^'\\n]"),
  "`": quotedValue("[^`\\n]"),
};
const QUOTED_IN_JSON: Record<string, RegExp> = {
  ...QUOTED_VALUES,
  "'": quotedValue("[^'\"\\\\\\n]|\\\\."),
  "`": quotedValue('[^`"\\\\\\n]|\\\\.'),
};

interface Assignment extends Found {
  isQuoted: boolean;
  /** Written as in an environment file, where a bare word is a value and no variable. */
  isSetting: boolean;
}

function assignmentAt(text: string, operator: number, json: boolean): Assignment | undefined {
  let nameEnd = operator;
  while (operator - nameEnd < MAX_PADDING && isPadding(text.charCodeAt(nameEnd - 1))) nameEnd--;
  const name = textBefore(text, nameEnd, 16);
  const type = PASSWORD_NAME.test(name) ? "password" : KEY_NAME.test(name) ? "api_key" : undefined;
  if (!type) return undefined;
  OPERATOR.lastIndex = operator;
  const quote = OPERATOR.exec(text)?.[1];
  const start = OPERATOR.lastIndex;
  const followsQuote = text.slice(nameEnd, operator).replaceAll('\\"', "").includes('"');
  // In JSON, a bare quote opens a value only after a key. Otherwise it closes the string that the name is in.
  if (start === 0 || (json && (quote === '"') !== followsQuote)) return undefined;
  const pattern = quote ? ((json ? QUOTED_IN_JSON : QUOTED_VALUES)[quote] as RegExp) : BARE_VALUE;
  const isSetting = start === nameEnd + 1 && text[operator] === "=" && /(?:[A-Z]{3}|Password|Pwd)$/.test(name);
  return { type, start, end: Math.max(start, endOf(pattern, text, start)), isQuoted: Boolean(quote), isSetting };
}

function isSecret(value: string, { type, isQuoted, isSetting }: Assignment): boolean {
  if (value.length < 4 || STAND_IN.test(value) || (!isQuoted && CODE.test(value))) return false;
  if (type === "api_key") {
    if (!isQuoted && isIdentifier(value)) return false;
    return (
      value.length >= 12 &&
      !/\s|\$\{|^[A-Z_\d]+_[A-Z]+$|^(?:https?|urn|arn):/.test(value) &&
      /\d/.test(value) &&
      /[a-z]/i.test(value)
    );
  }
  if (isQuoted) return !/^\W*\s|\$\{|\spassword|password\s/i.test(value);
  return isSetting || (value.length >= 6 && /\d|\w[!@#$%^&*+]/.test(value));
}

/** `operator` is where a `:`, `=` or `is` stands. */
export function assignedSecretAt(text: string, operator: number, json: boolean): Found | undefined {
  const assignment = assignmentAt(text, operator, json);
  if (!assignment) return undefined;
  const { type, start, end, isQuoted } = assignment;
  let value = text.slice(start, end);
  const isLong = value.length >= MAX_JUDGED;
  if (!isQuoted && !isLong) value = value.replace(/[.,;:?)\]}]{1,4}$/, "");
  if (!isSecret(value, assignment)) return undefined;
  return { type, start, end: isLong ? endOf(REST_OF_VALUE, text, end) : start + value.length };
}

const QUOTE_OPENS = /(?::=|=>|[:=]|is:? )(?:\*\* )?[ \t]{0,8}\\?["'`]/g;

/** The operator of an assignment in whose quoted value the text ends. Only such a value can hold spaces. */
export function openAssignment(text: string, json: boolean): number | undefined {
  // A last backslash may be half of an escape.
  const last = text.endsWith("\\") ? text.length - 1 : text.length;
  QUOTE_OPENS.lastIndex = Math.max(0, last - 2 * MAX_JUDGED - MAX_PADDING);
  for (let match = QUOTE_OPENS.exec(text); match; match = QUOTE_OPENS.exec(text)) {
    if ((assignmentAt(text, match.index, json)?.end ?? 0) >= last) return match.index;
  }
  return undefined;
}
