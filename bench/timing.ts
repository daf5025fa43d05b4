import { SERIAL } from "./inputs.ts";
import type { Figures } from "./scenario.ts";

let serial = 0;

export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? Number.NaN;
}

/** The median of each figure. Of an even count, the mean of the middle two, so that neither direction is favoured. */
export function medians(samples: Figures[]): Figures {
  const names = new Set(samples.flatMap((sample) => Object.keys(sample)));
  return Object.fromEntries(
    [...names].map((name) => {
      const values = samples.flatMap((sample) => sample[name] ?? []);
      return [name, (percentile(values, 50) + percentile(values, 50.001)) / 2];
    }),
  );
}

/** Posts JSON, and throws unless the status is 200. The body is left to read. */
export async function post(url: string, body: object, headers: Record<string, string> = {}): Promise<Response> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body).replace(SERIAL, String(serial++)),
  });
  if (response.status !== 200) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return response;
}

export async function chat(baseUrl: string, body: object, headers?: Record<string, string>): Promise<string> {
  return (await post(`${baseUrl}/v1/chat/completions`, body, headers)).text();
}

export interface Timings {
  /** The warm-up included, as `Mock.expectCalls` needs. */
  requests: number;
  p50Ms: number;
  p99Ms: number;
}

/** Times `count` calls, one after another, that follow `warmUp` untimed ones. */
export async function timeSequential(
  count: number,
  send: (index: number) => Promise<unknown>,
  warmUp: number = Math.ceil(count / 4),
): Promise<Timings> {
  const times: number[] = [];
  for (let index = 0; index < warmUp + count; index++) {
    const start = performance.now();
    await send(index);
    if (index >= warmUp) times.push(performance.now() - start);
  }
  return { requests: warmUp + count, p50Ms: percentile(times, 50), p99Ms: percentile(times, 99) };
}

/** Keeps `clients` busy until `work` ends, and gives each call's time in ms. A failed call fails it. */
export async function underLoad(
  clients: number,
  send: () => Promise<unknown>,
  work: () => Promise<unknown>,
): Promise<number[]> {
  const times: number[] = [];
  let isOver = false;
  async function client(): Promise<void> {
    while (!isOver) times.push(await timeOnce(send));
  }
  await Promise.all([work().finally(() => (isOver = true)), ...Array.from({ length: clients }, client)]);
  return times;
}

/** In ms. */
export async function timeOnce(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
