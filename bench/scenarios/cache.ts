import { prose, question, SERIAL } from "../inputs.ts";
import type { LoadRow, Measurement, MockRoute } from "../scenario.ts";
import { post, timeSequential } from "../timing.ts";

const CACHE = { type: "semantic_cache", timeout_ms: 5000 };
const ENTRIES = 100_000;
const DIMENSION = 384;
const CONNECTIONS = 64;
const REWORDINGS = 500;

// The warm-up stores the answer that the hits find.
const CONFIGS: Record<string, LoadRow["config"]> = {
  embedded: (mock) => mock.config({ policies: [CACHE] }),
  redis: async (mock, { startRedis }) => ({
    ...mock.config({ policies: [CACHE] }),
    proxy: { redis: { url: await startRedis() } },
  }),
};

function row(outcome: "hit" | "miss", home: "embedded" | "redis"): LoadRow {
  const body = question(`${outcome === "hit" ? "Again:" : SERIAL} ${prose(() => 0.4, 1000)}`);
  return {
    name: `cache-${outcome}${home === "redis" ? "-redis" : ""}`,
    description: `an exact ${outcome}, ${home === "redis" ? "on Redis" : "in memory"}, 1 kB`,
    body: () => body,
    config: CONFIGS[home],
    calls: { model: outcome === "hit" ? 0 : 1 },
  };
}

function addNoise(vector: Float32Array, seed: number, weight: number): void {
  let state = Bun.hash.crc32(String(seed)) | 1;
  for (let at = 0; at < vector.length; at++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    vector[at] = (vector[at] as number) + (weight * state) / 2 ** 31;
  }
}

/** Any two questions have a cosine near 0.3, those of one of 100 topics near 0.65, and a rewording near 0.94. */
const embeddings: MockRoute = (_request, body) => {
  const item = Number(/item (\d+)/.exec(body.toString())?.[1]);
  const vector = new Float32Array(DIMENSION);
  addNoise(vector, -1, 0.55);
  addNoise(vector, -2 - (item % 100), 0.59);
  addNoise(vector, item, 0.59);
  if (body.includes("How can")) addNoise(vector, ENTRIES + item, 0.36);
  return Response.json({ data: [{ index: 0, embedding: Buffer.from(vector.buffer).toString("base64") }] });
};

const semantic: Measurement = {
  name: "cache-semantic",
  description: `a reworded question among many of one partition, with its vector remembered`,
  mockRoutes: { "/v1/embeddings": embeddings },
  async measure({ mock, quick, startGateway }) {
    const entries = quick ? ENTRIES / 10 : ENTRIES;
    const policy = { ...CACHE, embedding_provider: "mock", embedding_dimension: DIMENSION, embedding_timeout_ms: 5000 };
    const embedder = { type: "openai", base_url: `${mock.url}/v1`, allow_private_base_url: true };
    const gateway = await startGateway({
      ...mock.config({ policies: [policy] }),
      embedding_providers: { mock: embedder },
    });
    async function ask(verb: string, item: number, headers?: Record<string, string>): Promise<string | null> {
      const response = await post(
        `${gateway.url}/v1/chat/completions`,
        question(`How ${verb} I order item ${item}?`),
        headers,
      );
      await response.text();
      return response.headers.get("x-sluice-cache-match");
    }
    let stored = 0;
    async function fill(): Promise<void> {
      // Stores without searching first, which would take most of the time.
      while (stored < entries) await ask("do", stored++, { "cache-control": "no-cache" });
    }
    await Promise.all(Array.from({ length: CONNECTIONS }, fill));

    const itemAt = (index: number): number => (index % REWORDINGS) * (entries / REWORDINGS - 1);
    let hits = 0;
    const reworded = await timeSequential(
      REWORDINGS,
      async (index) => (hits += Number((await ask("can", itemAt(index))) === "semantic")),
      REWORDINGS,
    );
    const exact = await timeSequential(REWORDINGS, (index) => ask("do", itemAt(index)));
    return {
      entries,
      semantic_p50_ms: reworded.p50Ms,
      semantic_p99_ms: reworded.p99Ms,
      exact_p50_ms: exact.p50Ms,
      found_percent: (100 * hits) / reworded.requests,
    };
  },
};

export default [row("miss", "embedded"), row("hit", "embedded"), row("miss", "redis"), row("hit", "redis"), semantic];
