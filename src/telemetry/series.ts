export type LabelValue = string | number;
export type Labels = Record<string, LabelValue>;

type Branch = Map<LabelValue, unknown>;

/** One metric's series, found by their label values without building a key. */
export class SeriesIndex<Series> {
  readonly all: [Labels, Series][] = [];
  readonly #root: Branch = new Map();

  constructor(
    private readonly labelNames: readonly string[],
    private readonly create: () => Series,
  ) {
    if (labelNames.length === 0) this.of();
  }

  /** Label values in the order of their names. The series appears in the metrics from now on. */
  of(first: LabelValue = "", second: LabelValue = "", third: LabelValue = "", fourth: LabelValue = ""): Series {
    const { length } = this.labelNames;
    let branch = this.#root;
    let key = first;
    for (let depth = 1; depth < length; depth++) {
      let next = branch.get(key) as Branch | undefined;
      if (!next) branch.set(key, (next = new Map()));
      branch = next;
      key = depth === 1 ? second : depth === 2 ? third : fourth;
    }
    return (branch.get(key) as Series | undefined) ?? this.#add(branch, key, [first, second, third, fourth]);
  }

  #add(branch: Branch, key: LabelValue, values: LabelValue[]): Series {
    const series = this.create();
    branch.set(key, series);
    this.all.push([Object.fromEntries(this.labelNames.map((name, index) => [name, values[index] ?? ""])), series]);
    return series;
  }
}
