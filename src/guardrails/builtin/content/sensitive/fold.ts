/** Undoes the spellings that hide a value from a pattern while a reader still sees it. */

const DISGUISED =
  // oxlint-disable-next-line no-misleading-character-class -- each code unit is meant to match alone
  /[\u00a0\u00ad\u034f\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u180e\u2007\u2009-\u2013\u202a-\u202f\u2060-\u2069\u2212\u3000\udb40\ufe00-\ufe0f\ufeff\uff08\uff09\uff0b\uff0d-\uff1a\uff1d\uff20-\uff3a\uff3f\uff41-\uff5a]{1,1024}/g;
const TAG_SURROGATE = 0xdb40;
const FULL_WIDTH_SHIFT = 0xfee0;

/** The ASCII code that each disguised one stands for; 0 for one that is invisible. */
const PLAIN = new Uint8Array(0x10000);
for (const space of "\u00a0\u2007\u2009\u200a\u202f\u3000") PLAIN[space.charCodeAt(0)] = 0x20;
for (const dash of "\u2010\u2011\u2012\u2013\u2212") PLAIN[dash.charCodeAt(0)] = 0x2d;
for (const zero of [0x660, 0x6f0, 0x966]) for (let digit = 0; digit < 10; digit++) PLAIN[zero + digit] = 0x30 + digit;
for (let code = 0xff01; code < 0xff5f; code++) PLAIN[code] = code - FULL_WIDTH_SHIFT;

export interface Folded {
  text: string;
  /** For each invisible code unit taken out, the position in `text` that it stood before. Ascending. */
  removed: number[];
}

export function fold(original: string): Folded {
  const removed: number[] = [];
  let text = "";
  let copied = 0;
  for (DISGUISED.lastIndex = 0; ; DISGUISED.lastIndex = copied) {
    const start = DISGUISED.exec(original)?.index;
    if (start === undefined) break;
    text += original.slice(copied, start);
    const codes: number[] = [];
    for (copied = start; copied < DISGUISED.lastIndex; copied++) {
      const code = original.charCodeAt(copied);
      const plain = PLAIN[code];
      if (plain) codes.push(plain);
      else removed.push(text.length + codes.length);
      if (code === TAG_SURROGATE && (original.codePointAt(copied) as number) > 0xffff) {
        removed.push(text.length + codes.length);
        copied++;
      }
    }
    text += String.fromCharCode(...codes);
  }
  return { text: copied === 0 ? original : text + original.slice(copied), removed };
}

/** Where the folded text's character at `position` stands in the original. */
export function originalStart({ removed }: Folded, position: number): number {
  let low = 0;
  for (let high = removed.length; low < high;) {
    const middle = (low + high) >>> 1;
    if ((removed[middle] as number) <= position) low = middle + 1;
    else high = middle;
  }
  return position + low;
}

export function originalEnd(folded: Folded, end: number): number {
  return originalStart(folded, end - 1) + 1;
}
