export interface Scored<Item> {
  item: Item;
  score: number;
}

/** The `limit` highest scores of at least `floor`, best first. Of equals, the one offered first wins. */
export class Best<Item> {
  readonly entries: Scored<Item>[] = [];

  constructor(
    readonly limit: number,
    /** What a score must reach to be worth offering. It rises once the list is full. */
    public floor: number,
  ) {}

  offer(item: Item, score: number): void {
    if (!(score >= this.floor)) return;
    const { entries, limit } = this;
    let at = entries.length;
    for (; at > 0 && (entries[at - 1] as Scored<Item>).score < score; at--)
      entries[at] = entries[at - 1] as Scored<Item>;
    entries[at] = { item, score };
    if (entries.length > limit) entries.pop();
    if (entries.length === limit) this.floor = entries[limit - 1]?.score ?? Infinity;
  }
}
