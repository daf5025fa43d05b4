import type { Segment } from "../../core/text.ts";
import type { Cap, Turn } from "./vendor.ts";

const MAX_OVERLAP = 500;
// `{"role":"assistant","content":…},`
const TURN_BYTES = 32;

/** Part or all of a segment, as it was when the check began. */
export interface Slice extends Turn {
  readonly segment: Segment;
  /** The segment's whole text at that time. */
  readonly base: string;
  readonly start: number;
}

/** What one call carries. */
export type Piece = Slice[];

/** With what parts it from the next turn. */
function sizeOf(text: string, unit: Cap["unit"]): number {
  return unit === "chars" ? text.length + 1 : Buffer.byteLength(JSON.stringify(text)) + TURN_BYTES;
}

/** A place at most `reach` before `index` that parts no word if it can help it, and never a surrogate pair. */
function cutBefore(text: string, index: number, reach: number): number {
  for (let cut = index; cut > index - reach; cut--) if (text.charCodeAt(cut - 1) <= 0x20) return cut;
  return (text.codePointAt(index - 1) as number) > 0xffff ? index - 1 : index;
}

function* slicesOf(segment: Segment, room: number, unit: Cap["unit"]): Generator<Slice> {
  const { role, text: base } = segment;
  for (let start = 0; ;) {
    let length = Math.min(base.length - start, room);
    for (let size; (size = sizeOf(base.slice(start, start + length), unit)) > room;) {
      length = Math.floor((length * room) / size);
    }
    if (start + length === base.length) return yield { segment, role, base, start, text: base.slice(start) };
    const overlap = Math.min(MAX_OVERLAP, length >> 2);
    const end = cutBefore(base, start + length, overlap >> 2);
    yield { segment, role, base, start, text: base.slice(start, end) };
    start = cutBefore(base, end - overlap, overlap >> 2);
  }
}

/** Packs segments, in order, into pieces that fit `cap`. One that fits no piece is cut into overlapping slices. */
export function piecesOf(segments: readonly Segment[], cap: Cap | undefined): Piece[] {
  const unit = cap?.unit ?? "chars";
  // A piece's last turn has no line break after it.
  const room = cap ? cap.size + 1 : Number.MAX_SAFE_INTEGER;
  const pieces: Piece[] = [];
  let free = 0;
  for (const segment of segments) {
    if (segment.text === "") continue;
    for (const slice of slicesOf(segment, room, unit)) {
      const size = sizeOf(slice.text, unit);
      if (size > free) {
        pieces.push([]);
        free = room;
      }
      pieces.at(-1)?.push(slice);
      free -= size;
    }
  }
  return pieces;
}
