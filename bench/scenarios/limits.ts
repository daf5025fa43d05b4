import { join } from "node:path";
import { chatBody } from "../inputs.ts";
import { CACHE, CORES, freePort, startService } from "../processes.ts";
import type { LoadRow } from "../scenario.ts";

const KEYS = 10_000;
// Never reached, so that every request is counted, relayed and settled.
const LIMITS = { requests_per_minute: 1e8, tokens_per_minute: 1e10 };

/** Needs `redis-server` on PATH. It shares the load generator's core, and ends with the benchmark. */
async function fleet(): Promise<object> {
  const [port, log] = [freePort(), join(CACHE, "limits-redis.log")];
  await Bun.write(log, "");
  const command = ["redis-server", "--bind", "127.0.0.1", "--port", String(port), "--save", ""];
  const redis = startService(command, CORES.load, log);
  await redis.until(async () => (await Bun.file(log).text()).includes("Ready to accept"));
  return { redis: { url: `redis://127.0.0.1:${port}` } };
}

/** A fleet takes credentials only by reference. */
async function secrets(): Promise<object> {
  const path = join(CACHE, "limits-secrets.yaml");
  await Bun.write(path, Array.from({ length: KEYS }, (_, at) => `key-${at}: sk-bench-${at}\n`).join(""));
  return { backends: [{ type: "file", name: "bench", path }] };
}

function row(name: string, description: string, limits: object, proxy?: () => Promise<object>): LoadRow {
  return {
    name,
    description,
    body: (random) => chatBody(random, 1e3),
    headers: { authorization: `Bearer sk-bench-${KEYS - 1}` },
    async config(mock) {
      const keys = Array.from({ length: KEYS }, (_, at) => ({
        name: `key-${at}`,
        key: `secret://bench/key-${at}`,
        ...limits,
      }));
      const providers = [mock.provider(undefined, { api_key: "secret://bench/key-0" })];
      const config = mock.config({ providers }, { authentication: { keys } });
      return { ...config, proxy: { secrets: await secrets(), ...(await proxy?.()) } };
    },
  };
}

export default [
  row("limits-none", "one of 10,000 API keys, no limit, 1 kB", {}),
  row("limits-embedded", "the same with both limits, in shared memory", LIMITS),
  row("limits-redis", "the same with both limits, on Redis", LIMITS, fleet),
];
