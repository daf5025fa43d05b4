/** A seeded generator (mulberry32), so that a failing case can be run again. */
export function seeded(seed) {
  let state = seed;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  const pick = (items) => items[below(items.length)];
  /** Cuts a string, array or byte array into pieces of 1 to `longest`. */
  const cut = (whole, longest) => {
    const pieces = [];
    for (let start = 0; start < whole.length;) pieces.push(whole.slice(start, (start += 1 + below(longest))));
    return pieces;
  };
  return { next, below, pick, cut };
}
