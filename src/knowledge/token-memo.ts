const SLOT_BITS = 15;
/** A slot is a token's length and then its characters, so that a look-up touches one cache line. */
const SLOT_UNITS = 16;
const SPACE = 32;

/**
 * Applies `analyse` to each run of characters between spaces, and joins the results. Most such tokens have been seen
 * before, and are found by a hash taken in passing, so no string is made for them.
 */
export function memoiseByToken(analyse: (token: string) => string[]): (text: string) => string[] {
  const tokens = new Uint16Array(SLOT_UNITS << SLOT_BITS);
  const results: (string | string[])[] = Array.from({ length: 1 << SLOT_BITS });
  const current = new Uint16Array(SLOT_UNITS);

  function resultOfCurrent(length: number, hash: number): string | string[] {
    const slot = hash >>> (32 - SLOT_BITS);
    const first = slot * SLOT_UNITS;
    current[0] = length;
    let same = 0;
    while (same <= length && tokens[first + same] === current[same]) same++;
    if (same <= length) {
      // A slice of the text would keep all of it in memory.
      const terms = analyse(String.fromCharCode(...current.subarray(1, length + 1)));
      results[slot] = terms.length === 1 ? (terms[0] as string) : terms;
      tokens.set(current, first);
    }
    return results[slot] as string | string[];
  }

  return (text) => {
    const terms: string[] = [];
    for (let start = 0, end = 0; start < text.length; start = ++end) {
      let hash = 0;
      while (end < text.length) {
        const unit = text.charCodeAt(end);
        if (unit <= SPACE) break;
        hash = Math.imul(hash ^ unit, 0x9e3779b1);
        current[(++end - start) % SLOT_UNITS] = unit;
      }
      if (end === start) continue;
      const result = end - start < SLOT_UNITS ? resultOfCurrent(end - start, hash) : analyse(text.slice(start, end));
      if (typeof result === "string") terms.push(result);
      else for (const term of result) terms.push(term);
    }
    return terms;
  };
}
