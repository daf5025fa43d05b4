import { join } from "node:path";
import { chatBody } from "../inputs.ts";
import type { LoadRow } from "../scenario.ts";

const KEYS = 1000;
// Never reached, so that every request is counted, relayed and settled.
const LIMITS = { requests_per_minute: 1e8, tokens_per_minute: 1e10 };

/** A fleet takes credentials only by reference. */
async function secrets(dir: string): Promise<object> {
  const path = join(dir, "limits-secrets.yaml");
  await Bun.write(path, Array.from({ length: KEYS }, (_, at) => `key-${at}: sk-bench-${at}\n`).join(""));
  return { backends: [{ type: "file", name: "bench", path }] };
}

function row(name: string, description: string, isOnRedis: boolean): LoadRow {
  return {
    name,
    description,
    body: (random) => chatBody(random, 1e3),
    headers: { authorization: `Bearer sk-bench-${KEYS - 1}` },
    async config(mock, { dir, startRedis }) {
      const keys = Array.from({ length: KEYS }, (_, at) => ({
        name: `key-${at}`,
        key: `secret://bench/key-${at}`,
        ...LIMITS,
      }));
      const providers = [mock.provider(undefined, { api_key: "secret://bench/key-0" })];
      const config = mock.config({ providers }, { authentication: { keys } });
      return {
        ...config,
        proxy: { secrets: await secrets(dir), ...(isOnRedis && { redis: { url: await startRedis() } }) },
      };
    },
  };
}

export default [
  row("limits-embedded", "one of 1,000 API keys, with request and token limits, 1 kB", false),
  row("limits-redis", "the same, counted on Redis", true),
];
