/** The most recent items, at a fixed cost in memory. */
export class Ring<Item> {
  readonly #items: Item[] = [];
  #next = 0;

  constructor(private readonly capacity: number) {}

  push(item: Item): void {
    this.#items[this.#next] = item;
    this.#next = (this.#next + 1) % this.capacity;
  }

  /** The item that the next `push` replaces, once the ring is full. */
  oldest(): Item | undefined {
    return this.#items[this.#next];
  }

  newestFirst(): Item[] {
    return [...this.#items.slice(this.#next), ...this.#items.slice(0, this.#next)].reverse();
  }
}
