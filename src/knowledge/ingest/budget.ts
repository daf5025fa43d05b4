/** Bounds the bytes that are worked on at once. Work starts in the order it came. */
export class ByteBudget {
  readonly #waiting = new Set<{ cost: number; start: () => void }>();
  #free: number;

  /** However small they are, no more than `maxTasks` run together. */
  constructor(
    private readonly total: number,
    private readonly maxTasks: number,
  ) {
    this.#free = total;
  }

  async spend<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
    const cost = Math.min(this.total, Math.max(bytes, Math.floor(this.total / this.maxTasks)));
    await new Promise<void>((start) => {
      this.#waiting.add({ cost, start });
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.#free += cost;
      this.#admit();
    }
  }

  #admit(): void {
    for (const task of this.#waiting) {
      if (task.cost > this.#free) return;
      this.#free -= task.cost;
      this.#waiting.delete(task);
      task.start();
    }
  }
}
