import { join } from "node:path";
import { answers, CORES, freePort, type Service, startService } from "../processes.ts";
import type { Found } from "../scenario.ts";
import type { GatewayConfig } from "../targets/sluice.ts";

/** The model's wait before it answers and, when a request streams, its chunks and the gap between them. */
export type ModelPace = Partial<typeof DEFAULT_PACE>;
export type Counts = Record<string, { calls: number; bytes: number }>;

export const DEFAULT_PACE = { delayMs: 0, chunks: 20, gapMs: 0 };
/** A streamed request that holds this gets one token, a pause, and one more. */
export const PAUSE = "@PAUSE@";
export const PROVIDER_KEY = "sk-bench-provider-key";

/** A model and webhooks in a process of their own, on the load generator's core. */
export class Mock implements AsyncDisposable {
  private constructor(
    readonly url: string,
    private readonly service: Service,
  ) {}

  static async start(scenarios: Found[], dir: string): Promise<Mock> {
    const port = freePort();
    const withRoutes = scenarios.flatMap(({ file, scenario }) => (scenario.mockRoutes ? [[file, scenario.name]] : []));
    const command = [process.execPath, join(import.meta.dir, "server.ts"), String(port), JSON.stringify(withRoutes)];
    const mock = new Mock(`http://127.0.0.1:${port}`, startService(command, CORES.load, join(dir, "mock.log")));
    await mock.service.until(() => answers(`${mock.url}/counts`));
    return mock;
  }

  /** What precedes `/v1`. */
  modelUrl(pace?: ModelPace): string {
    if (!pace) return this.url;
    const { delayMs, chunks, gapMs } = { ...DEFAULT_PACE, ...pace };
    return `${this.url}/paced/${delayMs}/${chunks}/${gapMs}`;
  }

  webhookUrl(delayMs: number, index: number = 0): string {
    return `${this.url}/check/${delayMs}/${index}`;
  }

  provider(pace?: ModelPace, fields: object = {}): object {
    const connection = {
      base_url: `${this.modelUrl(pace)}/v1`,
      allow_private_base_url: true,
      api_key: "${BENCH_PROVIDER_KEY}",
    };
    return { name: "mock", provider_type: "openai", ...connection, ...fields };
  }

  /** Entries for `guardrails.external`, one for each delay. */
  webhooks(delaysMs: number[], mode: string = "pre_call", fields: object = {}): object[] {
    return delaysMs.map((delayMs, index) => {
      const url = this.webhookUrl(delayMs, index);
      return { name: `${mode}-${index}`, url, allow_private_url: true, mode, timeout_ms: 10_000, ...fields };
    });
  }

  /** A config with one origin in front of this mock. */
  config(action: object = {}, origin: object = {}): GatewayConfig {
    return {
      origins: { "ai.local": { ...origin, action: { type: "ai_proxy", providers: [this.provider()], ...action } } },
    };
  }

  /** Calls and bytes received so far, under `model`, `webhook` and the scenario's own route patterns. */
  async counts(): Promise<Counts> {
    return (await (await fetch(`${this.url}/counts`)).json()) as Counts;
  }

  /**
   * Runs `work`, and throws unless each request that it completed made the expected calls. `unfinished` requests,
   * cut off by the end of a run, may have made theirs too.
   */
  async expectCalls<Result extends { requests: number }>(
    perRequest: Record<string, number>,
    work: () => Promise<Result>,
    unfinished: number = 0,
  ): Promise<Result> {
    const before = await this.counts();
    const result = await work();
    const after = await this.counts();
    for (const [name, each] of Object.entries(perRequest)) {
      const calls = (after[name]?.calls ?? 0) - (before[name]?.calls ?? 0);
      if (calls < each * result.requests || calls > each * (result.requests + unfinished)) {
        throw new Error(`${result.requests} requests made ${calls} ${name} calls; each should make ${each}`);
      }
    }
    return result;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.service[Symbol.asyncDispose]();
  }
}
