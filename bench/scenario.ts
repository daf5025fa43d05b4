import type { Random } from "./inputs.ts";
import type { Mock, ModelPace } from "./mock/client.ts";
import type { Target } from "./targets/target.ts";
import type { Gateway, GatewayConfig, GatewayOptions } from "./targets/sluice.ts";

export const PEERS = ["floor", "portkey", "litellm"] as const;
export const TARGETS = ["direct", "sluice", ...PEERS] as const;
export type TargetName = (typeof TARGETS)[number];

/** Runs in the mock's process, which has read the body already. */
export type MockRoute = (request: Bun.BunRequest, body: Buffer) => Response | Promise<Response>;

interface Described {
  name: string;
  description: string;
  /** By `Bun.serve` route pattern, which is also the name that their calls are counted under. Load rows share one mock. */
  mockRoutes?: Record<string, MockRoute>;
}

/** One kind of request, sent by a load generator to Sluice and its peers. */
export interface LoadRow extends Described {
  /** `SERIAL` in a body is replaced by a number that no other request has. A string is sent as it is. */
  body(random: Random): object | string;
  /** If `mockRoutes` has it, it is called in place of the chat model. */
  path?: string;
  headers?: Record<string, string>;
  /** The delay in ms of each webhook that every gateway must call. */
  webhooks?: { input?: number[]; output?: number[] };
  model?: ModelPace;
  /** The peers that have the feature. They are set up from `webhooks` and `model` alone. */
  peers?: readonly (typeof PEERS)[number][];
  /** Sluice's config, when `webhooks` and `model` do not say it all. */
  config?(mock: Mock, context: Context): GatewayConfig | Promise<GatewayConfig>;
  setUp?(gateway: Gateway, context: Context): Promise<void>;
  /** Sluice's calls to the mock per request, where they are not one `model` and one `webhook` for each listed. */
  calls?: Record<string, number>;
  /** Of the throughput run. Default 32. */
  connections?: number;
  /** Requests/s of the fixed-rate run. Default 500. */
  rate?: number;
  /** The shortest run in which every target answers a few requests. */
  minSeconds?: number;
  /** More figures from each target. For each, `added_…` is derived. */
  probe?(target: Target, seconds: number): Promise<Figures>;
}

/** By name, which ends in the unit: `{ rss_mb: 80 }`. */
export type Figures = Record<string, number>;

/** Anything that is not a stream of like requests. It runs once per repeat, and fails by throwing. */
export interface Measurement extends Described {
  measure(context: Context): Promise<Figures>;
}

export type Scenario = LoadRow | Measurement;

export interface Context {
  mock: Mock;
  random: Random;
  /** Asks for fewer rounds. */
  quick: boolean;
  /** Scratch space. It is deleted, and gateways are stopped, when the measurement ends. */
  dir: string;
  startGateway(config: GatewayConfig, options?: GatewayOptions): Promise<Gateway>;
  /** Gives its URL. */
  startRedis(): Promise<string>;
}

export interface Options {
  quick: boolean;
  seed: number;
  targets: TargetName[];
  repeats: number;
  /** Of a throughput run. A run on one connection takes a third of it. */
  seconds: number;
  warmUpSeconds: number;
  /** Of the fixed-rate run; 0 for none. */
  fixedRateSeconds: number;
}

export interface Found<Kind = Scenario> {
  file: string;
  scenario: Kind;
}

export async function loadScenarios(file: string): Promise<Scenario[]> {
  const module: { default: Scenario[] } = await import(file);
  return module.default;
}
