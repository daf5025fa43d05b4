import { startRedis } from "../redis.ts";
import { retrievalScenarios } from "../retrieval.ts";

// Loading the large corpus takes minutes. BENCH_REDIS_URL names a server in which to keep it between runs.
export default retrievalScenarios("-redis", async ({ dir }, corpus) => {
  const { RedisCatalogue } = await import("../../src/stores/redis/catalogue.ts");
  const { RedisConnection } = await import("../../src/stores/redis/connection.ts");
  const { RedisPassageStore } = await import("../../src/stores/redis/passage-store.ts");
  const server = process.env.BENCH_REDIS_URL ? undefined : await startRedis(dir);
  const redis = { url: server?.url ?? process.env.BENCH_REDIS_URL, key_prefix: `${corpus}:`, timeout_ms: 10_000 };
  const connection = new RedisConnection(redis);
  return {
    catalogue: new RedisCatalogue(connection),
    store: new RedisPassageStore(connection, "default"),
    proxy: { redis },
    async [Symbol.asyncDispose]() {
      connection.close();
      await server?.[Symbol.asyncDispose]();
    },
  };
});
