import { retrievalScenarios } from "../retrieval.ts";

// Loading the large corpus takes minutes. BENCH_REDIS_URL names a server in which to keep it between runs.
export default retrievalScenarios("-redis", async ({ startRedis }, corpus) => {
  const { RedisCatalogue } = await import("../../src/stores/redis/catalogue.ts");
  const { RedisConnection } = await import("../../src/stores/redis/connection.ts");
  const { RedisPassageStore } = await import("../../src/stores/redis/passage-store.ts");
  const url = process.env.BENCH_REDIS_URL ?? (await startRedis());
  const redis = { url, key_prefix: `${corpus}:`, timeout_ms: 10_000 };
  const connection = new RedisConnection(redis);
  return {
    catalogue: new RedisCatalogue(connection),
    store: new RedisPassageStore(connection, "default"),
    proxy: { redis },
    async [Symbol.asyncDispose]() {
      connection.close();
    },
  };
});
