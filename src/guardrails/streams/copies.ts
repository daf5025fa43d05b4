import type { Segment } from "../../core/text.ts";

/** Streams repeat whole texts in their closing events. A repeat takes the result of the first, and is not checked again. */
export class Copies {
  readonly #cleared = new Map<string, string>();

  remember(original: string, cleared: string): void {
    this.#cleared.set(original, cleared);
  }

  /** Brings repeats into line, and returns the segments that are new. */
  unseen(segments: Segment[]): Segment[] {
    return segments.filter((segment) => {
      const cleared = this.#cleared.get(segment.text);
      return cleared === undefined || !segment.write(cleared);
    });
  }
}
