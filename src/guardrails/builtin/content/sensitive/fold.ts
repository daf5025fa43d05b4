/** Undoes the spellings that hide a value from a pattern while a reader still sees it. */

const DISGUISED =
  // oxlint-disable-next-line no-misleading-character-class -- each code unit is meant to match alone
  /[\u00a0\u00ad\u034f\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u180e\u2007\u2009-\u2013\u202a-\u202f\u2060-\u2069\u2212\u3000\udb40\ufe00-\ufe0f\ufeff\uff08\uff09\uff0b\uff0d-\uff1a\uff1d\uff20-\uff3a\uff3f\uff41-\uff5a]/g;
const TAG_SURROGATE = 0xdb40;
const FULL_WIDTH_SHIFT = 0xfee0;

const PLAIN = new Map<number, string>();
for (const space of "\u00a0\u2007\u2009\u200a\u202f\u3000") PLAIN.set(space.charCodeAt(0), " ");
for (const dash of "\u2010\u2011\u2012\u2013\u2212") PLAIN.set(dash.charCodeAt(0), "-");
for (const zero of [0x660, 0x6f0, 0x966]) for (let digit = 0; digit < 10; digit++) PLAIN.set(zero + digit, `${digit}`);
for (let code = 0xff01; code < 0xff5f; code++) PLAIN.set(code, String.fromCharCode(code - FULL_WIDTH_SHIFT));

export interface Folded {
  text: string;
  /** For each invisible code unit taken out, the position in `text` that it stood before. Ascending. */
  removed: number[];
}

export function fold(original: string): Folded {
  const removed: number[] = [];
  let text = "";
  let copied = 0;
  for (DISGUISED.lastIndex = 0; DISGUISED.test(original); DISGUISED.lastIndex = copied) {
    const at = DISGUISED.lastIndex - 1;
    const code = original.charCodeAt(at);
    const plain = PLAIN.get(code);
    text += original.slice(copied, at) + (plain ?? "");
    copied = at + 1;
    if (plain === undefined) removed.push(text.length);
    if (code === TAG_SURROGATE && (original.codePointAt(at) as number) > 0xffff) {
      removed.push(text.length);
      copied++;
    }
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
