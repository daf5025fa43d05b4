import { MARKER } from "./marks.ts";

export const CHECKS = {
  blocked: "nothing that should be blocked or masked reached the model or the client",
  tenants: "no tenant saw another's passage, cached answer or masked value",
  answers: "every request got exactly one answer or a clean error",
  secrets: "no marker or credential is in logs, metrics, traces, spans, Redis keys or error bodies",
  counters: "no counter went backwards",
  recovery: "every kind of request was served before and after the faults",
  level: "memory, sockets and timers returned to level",
} as const;
export type Check = keyof typeof CHECKS;

const EXAMPLES_KEPT = 5;

/** What went wrong, by check. */
export class Findings {
  readonly failures: Partial<Record<Check, { count: number; examples: string[] }>> = {};
  #counts = new Map<string, number>();

  fail(check: Check, example: string): void {
    const failure = (this.failures[check] ??= { count: 0, examples: [] });
    if (failure.count++ < EXAMPLES_KEPT) failure.examples.push(example.slice(0, 400));
  }

  searchForSecrets(place: string, text: string): void {
    const at = text.indexOf(MARKER);
    if (at >= 0) this.fail("secrets", `${place}: ${text.slice(Math.max(0, at - 150), at + 50)}`);
  }

  /** Takes each scrape of `/metrics`, in order. A series that vanishes has gone back to zero. */
  compareCounters(scrape: string): void {
    const series = scrape.matchAll(/^(\w+_(?:total|count|bucket)(?:\{.*\})?) (\S+)$/gm);
    const counts = new Map([...series].map(([, name, value]) => [name as string, Number(value)]));
    for (const [name, before] of this.#counts) {
      const now = counts.get(name) ?? 0;
      if (now < before) this.fail("counters", `${name} went from ${before} to ${now}`);
    }
    this.#counts = counts;
  }
}
