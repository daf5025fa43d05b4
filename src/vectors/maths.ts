/** Of two vectors of length 1 and of one dimension. */
export function cosine(left: Float32Array, right: Float32Array): number {
  // Four sums, so that no addition waits for the one before.
  let [a, b, c, d, at] = [0, 0, 0, 0, 0];
  for (; at + 3 < left.length; at += 4) {
    a += (left[at] as number) * (right[at] as number);
    b += (left[at + 1] as number) * (right[at + 1] as number);
    c += (left[at + 2] as number) * (right[at + 2] as number);
    d += (left[at + 3] as number) * (right[at + 3] as number);
  }
  for (; at < left.length; at++) a += (left[at] as number) * (right[at] as number);
  return Math.max(-1, Math.min(1, a + b + c + d));
}
