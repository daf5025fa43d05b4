/**
 * Finds near-duplicates among vectors that come and go. Unlike a graph, it adds and removes in microseconds: a search
 * compares 256-bit sketches, whose differing bits estimate an angle, and takes the cosine of the closest few.
 */
import { Best, type Scored } from "./best.ts";
import { cosine } from "./maths.ts";

const WORDS = 8;
const BITS = WORDS * 32;
const SHORTLIST = 48;
/** In standard deviations: how far a sketch may overstate an angle before its vector is passed over. */
const TOLERANCE = 4;

/** Flips signs by a fixed pattern and applies the Walsh-Hadamard transform: a cheap stand-in for a random rotation. */
function scramble(values: Float32Array, seed: number): void {
  for (let at = 0, state = seed; at < values.length; at++) {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) | 0;
    values[at] = (values[at] as number) * ((state >> 31) | 1);
  }
  for (let span = 1; span < values.length; span *= 2) {
    for (let start = 0; start < values.length; start += 2 * span) {
      for (let at = start; at < start + span; at++) {
        const left = values[at] as number;
        const right = values[at + span] as number;
        values[at] = left + right;
        values[at + span] = left - right;
      }
    }
  }
}

function sketchOf(vector: Float32Array): Int32Array {
  const values = new Float32Array(Math.max(BITS, 2 ** Math.ceil(Math.log2(vector.length))));
  values.set(vector);
  scramble(values, 1);
  scramble(values, 2);
  const sketch = new Int32Array(WORDS);
  for (let bit = 0; bit < BITS; bit++)
    sketch[bit >> 5] = (sketch[bit >> 5] as number) | (Number((values[bit] as number) > 0) << bit);
  return sketch;
}

/** The bits set in each byte of a word. */
function bitsByByte(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return (nibbles + (nibbles >>> 4)) & 0x0f0f0f0f;
}

/** Differing bits in half a sketch. */
function halfDistance(sketches: Int32Array, at: number, sketch: Int32Array, from: number): number {
  const counts =
    bitsByByte((sketches[at] as number) ^ (sketch[from] as number)) +
    bitsByByte((sketches[at + 1] as number) ^ (sketch[from + 1] as number)) +
    bitsByByte((sketches[at + 2] as number) ^ (sketch[from + 2] as number)) +
    bitsByByte((sketches[at + 3] as number) ^ (sketch[from + 3] as number));
  return Math.imul(counts, 0x01010101) >>> 24;
}

/** Vectors of length 1 and of one dimension, kept at 16 bits per component. */
export class SketchedVectors<Item> {
  readonly #rows: { item: Item; vector: Float16Array }[] = [];
  readonly #positions = new Map<Item, number>();
  #sketches = new Int32Array(WORDS);

  get size(): number {
    return this.#rows.length;
  }

  /** An item is added once. */
  add(item: Item, vector: Float32Array): void {
    const position = this.#rows.push({ item, vector: new Float16Array(vector) }) - 1;
    this.#positions.set(item, position);
    if (position * WORDS === this.#sketches.length)
      this.#sketches = new Int32Array(this.#sketches.buffer.transfer(this.#sketches.byteLength * 2));
    this.#sketches.set(sketchOf(vector), position * WORDS);
  }

  remove(item: Item): void {
    const position = this.#positions.get(item);
    const last = position === undefined ? undefined : this.#rows.pop();
    this.#positions.delete(item);
    if (position === undefined || !last || last.item === item) return;
    this.#rows[position] = last;
    this.#positions.set(last.item, position);
    this.#sketches.copyWithin(position * WORDS, this.size * WORDS, (this.size + 1) * WORDS);
  }

  /** Best first, each with a cosine of at least `floor`. */
  nearest(vector: Float32Array, count: number, floor: number): Scored<Item>[] {
    const best = new Best<Item>(count, floor);
    const widened = new Float32Array(vector.length);
    for (const row of this.size <= SHORTLIST ? this.#rows : this.#shortlist(sketchOf(vector), floor)) {
      widened.set(row.vector);
      best.offer(row.item, cosine(vector, widened));
    }
    return best.entries;
  }

  #shortlist(sketch: Int32Array, floor: number): { item: Item; vector: Float16Array }[] {
    const share = Math.acos(floor) / Math.PI;
    const allowed = (bits: number): number =>
      Math.ceil(bits * share + TOLERANCE * Math.sqrt(bits * share * (1 - share)));
    const allowedInHalf = allowed(BITS / 2);
    const closest = new Best<number>(SHORTLIST, -allowed(BITS));
    const sketches = this.#sketches;
    for (let at = 0, end = this.size * WORDS; at < end; at += WORDS) {
      const distance = halfDistance(sketches, at, sketch, 0);
      if (distance <= allowedInHalf) closest.offer(at / WORDS, -distance - halfDistance(sketches, at + 4, sketch, 4));
    }
    return closest.entries.flatMap(({ item }) => this.#rows[item] ?? []);
  }
}
