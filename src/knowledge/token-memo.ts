const SLOT_BITS = 15;
const LONGEST_REMEMBERED = 32;
const SPACE = 32;

interface Entry {
  token: string;
  terms: readonly string[];
}

/**
 * Applies `analyse` to each run of characters between spaces, and joins the results. Most such tokens have been seen
 * before, and are found by a hash taken in passing, so no string is made for them.
 */
export function memoiseByToken(analyse: (token: string) => string[]): (text: string) => string[] {
  const slots: (Entry | undefined)[] = Array.from({ length: 1 << SLOT_BITS });

  function termsAt(text: string, start: number, end: number, hash: number): readonly string[] {
    if (end - start > LONGEST_REMEMBERED) return analyse(text.slice(start, end));
    const slot = hash >>> (32 - SLOT_BITS);
    const known = slots[slot];
    if (known?.token.length === end - start && text.startsWith(known.token, start)) return known.terms;
    // A slice would keep the whole text in memory.
    const token = Array.from(text.slice(start, end)).join("");
    return (slots[slot] = { token, terms: analyse(token) }).terms;
  }

  return (text) => {
    const terms: string[] = [];
    for (let start = 0, end = 0; start < text.length; start = ++end) {
      let hash = 0;
      for (let unit; end < text.length && (unit = text.charCodeAt(end)) > SPACE; end++) {
        hash = Math.imul(hash ^ unit, 0x9e3779b1);
      }
      if (end > start) for (const term of termsAt(text, start, end, hash)) terms.push(term);
    }
    return terms;
  };
}
