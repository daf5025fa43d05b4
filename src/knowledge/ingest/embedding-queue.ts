import pLimit from "p-limit";
import { Cancellation } from "../../core/cancellation.ts";
import type { Embedder } from "../embedder.ts";

export const TEXTS_PER_TURN = 256;
const TURNS_AT_ONCE = 8;

interface Group {
  texts: string[];
  vectors: Promise<Float32Array[]>;
}

/** Bounds the calls to embedders. Documents of one index that have to wait share a turn, so small files cost few. */
export class EmbeddingQueue {
  readonly #turns = pLimit(TURNS_AT_ONCE);
  readonly #waiting = new Map<string, Group>();

  async embed(embedder: Embedder, indexId: string, texts: string[]): Promise<Float32Array[]> {
    const call = (input: string[]): Promise<Float32Array[]> => embedder.embed(input, "document", new Cancellation());
    if (this.#turns.activeCount < TURNS_AT_ONCE) return this.#turns(call, texts);
    const group = this.#groupWithRoom(indexId, texts.length, call);
    const end = group.texts.push(...texts);
    try {
      return (await group.vectors).slice(end - texts.length, end);
    } catch (error) {
      if (group.texts.length === texts.length) throw error;
      // A text that the provider refuses must not fail the documents beside it.
      return this.#turns(call, texts);
    }
  }

  #groupWithRoom(indexId: string, room: number, call: (input: string[]) => Promise<Float32Array[]>): Group {
    const open = this.#waiting.get(indexId);
    if (open && open.texts.length + room <= TEXTS_PER_TURN) return open;
    const group: Group = {
      texts: [],
      vectors: this.#turns(() => {
        if (this.#waiting.get(indexId) === group) this.#waiting.delete(indexId);
        return call(group.texts);
      }),
    };
    this.#waiting.set(indexId, group);
    return group;
  }
}
