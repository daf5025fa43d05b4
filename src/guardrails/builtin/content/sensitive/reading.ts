/** Small ways to look around a position. All but `endOf` take constant time. */

/** Scripts written without spaces, as the inside of a character class: Thai, kana and Han. */
export const UNSPACED = "\\u0e01-\\u0e5b\\u3041-\\u30ff\\u3400-\\u9fff";
/** No value holds a run this long of such letters, so a text may be cut before one. */
export const UNSPACED_RUN = 16;
export const CONTEXT_CHARS = 48;

/** A test of UTF-16 codes against an ASCII class. It is false for the NaN that lies outside a string. */
export function asciiClass(pattern: RegExp): (code: number) => boolean {
  const table = Uint8Array.from({ length: 128 }, (_, code) => Number(pattern.test(String.fromCharCode(code))));
  return (code) => code < 128 && table[code] === 1;
}

export const isDigit = asciiClass(/\d/);
export const isLetter = asciiClass(/[a-z]/i);
export const isAlphanumeric = asciiClass(/[a-z\d]/i);

/** Where a sticky pattern's match ends, or -1. */
export function endOf(sticky: RegExp, text: string, start: number): number {
  sticky.lastIndex = start;
  return sticky.test(text) ? sticky.lastIndex : -1;
}

export function textBefore(text: string, position: number, length: number = CONTEXT_CHARS): string {
  return text.slice(Math.max(0, position - length), position);
}

/** The letter of a written-out `\n`, `\r` or `\t`, as in pasted code and logs. */
export function isEscapeLetter(text: string, position: number): boolean {
  return text[position - 1] === "\\" && "nrt".includes(text[position] as string);
}

export function startsWord(text: string, position: number): boolean {
  return position === 0 || !isAlphanumeric(text.charCodeAt(position - 1)) || isEscapeLetter(text, position - 1);
}

export function digitsOf(value: string): string {
  return value.replace(/\D/g, "");
}

/** Mostly capitalised words, as in `cachedX509Token`. Random text has few runs of small letters. */
export function isIdentifier(value: string): boolean {
  return (
    /^\w+$/.test(value) && /[A-Z]/.test(value) && value.replace(/[A-Z]?[a-z]{3,}/g, "").length < value.length * 0.3
  );
}
