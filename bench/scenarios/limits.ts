import { join } from "node:path";
import { chatBody } from "../inputs.ts";
import { CACHE, CORES, freePort, startService } from "../processes.ts";
import type { LoadRow } from "../scenario.ts";

const KEYS = 10_000;
// Never reached, so that every request is counted, relayed and settled.
const LIMITS = { requests_per_minute: 1e8, tokens_per_minute: 1e10 };

// A fleet refuses literal credentials, so the gateway inherits this one.
process.env.BENCH_KEY = "sk-bench";

/** Needs `redis-server` on PATH. It shares the load generator's core, and ends with the benchmark. */
async function fleet(): Promise<object> {
  const [port, log] = [freePort(), join(CACHE, "limits-redis.log")];
  await Bun.write(log, "");
  const command = ["redis-server", "--bind", "127.0.0.1", "--port", String(port), "--save", ""];
  const redis = startService(command, CORES.load, log);
  await redis.until(async () => (await Bun.file(log).text()).includes("Ready to accept"));
  return { redis: { url: `redis://127.0.0.1:${port}` } };
}

function row(name: string, description: string, limits: object, proxy?: () => Promise<object>): LoadRow {
  const keys = Array.from({ length: KEYS }, (_, at) => ({ name: `key-${at}`, key: `\${BENCH_KEY}-${at}`, ...limits }));
  return {
    name,
    description,
    body: (random) => chatBody(random, 1e3),
    headers: { authorization: `Bearer ${process.env.BENCH_KEY}-${KEYS - 1}` },
    config: async (mock) => ({
      ...mock.config(
        { providers: [mock.provider(undefined, { api_key: "${BENCH_KEY}" })] },
        { authentication: { keys } },
      ),
      proxy: (await proxy?.()) ?? {},
    }),
  };
}

export default [
  row("limits-none", "one of 10,000 API keys, no limit, 1 kB", {}),
  row("limits-embedded", "the same with both limits, in shared memory", LIMITS),
  row("limits-redis", "the same with both limits, on Redis", LIMITS, fleet),
];
