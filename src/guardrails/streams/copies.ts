import type { Segment } from "../../core/text.ts";

/** Streams repeat whole texts in their closing events. A repeat takes the result of the first, and is not checked again. */
export class Copies {
  readonly #cleared = new Map<string, string>();
  /** By length, and hashed only once a text of that length comes: one that grows can be closed thousands of times. */
  readonly #waiting = new Map<number, [original: string, cleared: string][]>();

  remember(original: string, cleared: string): void {
    const alike = this.#waiting.get(original.length);
    if (alike) alike.push([original, cleared]);
    else this.#waiting.set(original.length, [[original, cleared]]);
  }

  /** Brings repeats into line, and returns the segments that are new. */
  unseen(segments: Segment[]): Segment[] {
    return segments.filter((segment) => {
      for (const pair of this.#waiting.get(segment.text.length)?.splice(0) ?? []) this.#cleared.set(...pair);
      const cleared = this.#cleared.get(segment.text);
      return cleared === undefined || !segment.write(cleared);
    });
  }
}
