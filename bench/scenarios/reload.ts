import { stringify } from "yaml";
import { chatBody } from "../inputs.ts";
import { rssMb } from "../processes.ts";
import type { Context, Figures, Measurement } from "../scenario.ts";
import type { Gateway, GatewayConfig } from "../targets/sluice.ts";
import { chat, percentile, timeSequential, underLoad } from "../timing.ts";

async function timePushes({ mock, quick, startGateway, startRedis }: Context): Promise<Figures> {
  const redis = { url: await startRedis() };
  const config = (model: string): GatewayConfig => ({
    ...mock.config({
      providers: [mock.provider(undefined, { api_key: "${BENCH_PROVIDER_KEY}", default_model: model })],
    }),
    proxy: { redis },
  });
  const hosts: Gateway[] = [];
  while (hosts.length < 3) hosts.push(await startGateway(config("first")));
  async function serves({ url }: Gateway, model: string): Promise<void> {
    while (!(await (await fetch(`${url}/v1/models`)).text()).includes(`"${model}"`)) await Bun.sleep(1);
  }
  const push = (at: number): Promise<unknown> =>
    Promise.all([hosts[at % 3]?.deploy(config(`m${at}`)), ...hosts.map((host) => serves(host, `m${at}`))]);
  const first = await timeSequential(1, () => push(0), 0);
  const { p50Ms, p99Ms } = await timeSequential(quick ? 30 : 90, (at) => push(at + 1), 0);
  return { first_ms: first.p50Ms, p50_ms: p50Ms, worst_ms: p99Ms };
}

async function reloadOften({ mock, quick, random, startGateway }: Context): Promise<Figures> {
  const config = (at: number): GatewayConfig =>
    mock.config({
      guardrails: {
        input: [{ type: "secrets" }],
        external: mock.webhooks([0], "pre_call", { name: `hook-${at % 10}` }),
      },
    });
  const gateway = await startGateway(config(0));
  const body = chatBody(random, 1e3);
  const figures: Figures = {};
  async function reload(): Promise<void> {
    for (let at = 1; at <= (quick ? 200 : 4000); at++) {
      await gateway.deploy(config(at));
      if (at === 200 || at % 1000 === 0) figures[`rss_at_${at}_mb`] = rssMb(gateway.pid);
    }
  }
  const times = await underLoad(4, () => chat(gateway.url, body), reload);
  return { ...figures, requests: times.length, request_p99_ms: percentile(times, 99) };
}

async function reloadLarge({ mock, quick, random, startGateway }: Context): Promise<Figures> {
  const gateway = await startGateway(mock.config({}));
  const action = { type: "ai_proxy", providers: [mock.provider()], guardrails: { external: mock.webhooks([0]) } };
  const origin = (at: number): [string, object] => {
    const keys = Array.from({ length: 10 }, (_, key) => ({ name: `key-${key}`, key: `sk-${at}-${key}` }));
    return [`tenant-${at}.example.com`, { authentication: { keys }, action }];
  };
  const origins = {
    ...Object.fromEntries(Array.from({ length: 1000 }, (_, at) => origin(at))),
    "ai.local": { action },
  };
  const text = stringify({ origins }, { aliasDuplicateObjects: false });
  const body = chatBody(random, 1e3);
  const send = (): Promise<string> => chat(gateway.url, body, { host: "ai.local" });
  await timeSequential(50, send);
  const figures: Figures = {};
  async function timed(name: string, init?: RequestInit): Promise<string> {
    const start = performance.now();
    const answer = await (await gateway.admin("/admin/config", init)).text();
    figures[`${name}_ms`] = performance.now() - start;
    return answer;
  }
  const times = await underLoad(1, send, async () => {
    await timed("push", { method: "PUT", body: text });
    if (!quick) await timed("push_redacted", { method: "PUT", body: await timed("show") });
  });
  return { ...figures, request_p99_ms: percentile(times, 99), request_worst_ms: percentile(times, 100) };
}

export default [
  { name: "fleet-push", description: "from a push until three hosts on one core all serve it", measure: timePushes },
  {
    name: "reloads",
    description: "push after push beside four busy clients; no request may fail",
    measure: reloadOften,
  },
  { name: "large-reload", description: "1,000 origins and 10,000 keys, beside one busy client", measure: reloadLarge },
] satisfies Measurement[];
