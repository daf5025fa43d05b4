const GATHER_MS = 1;

/** Items that arrive together under one key share one call of `run`, and so one durable commit. */
export class Batcher<Item, Result> {
  readonly #open = new Map<string, { items: Item[]; results: Promise<Result[]> }>();
  #last: Promise<unknown> = Promise.resolve();

  /** `run` gives a result for each item, in order. While it runs, the next batch fills. */
  constructor(private readonly run: (items: [Item, ...Item[]]) => Promise<Result[]>) {}

  async add(key: string, item: Item): Promise<Result> {
    let batch = this.#open.get(key);
    if (!batch) {
      const items: Item[] = [];
      const results = this.#last.then(async () => {
        await Bun.sleep(GATHER_MS);
        this.#open.delete(key);
        return this.run(items as [Item, ...Item[]]);
      });
      this.#last = results.catch(() => {});
      this.#open.set(key, (batch = { items, results }));
    }
    const at = batch.items.push(item) - 1;
    return (await batch.results)[at] as Result;
  }
}
