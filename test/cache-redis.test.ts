import { describe, expect, test } from "bun:test";
import { ASKED, cacheContract, REWORDED, SEMANTIC, useCache } from "./support/cache-contract.ts";
import { until } from "./support/gateway.ts";
import { describeWithRedis, startCluster, startRedis } from "./support/redis.ts";

describeWithRedis("on Redis 8", () => {
  const cache = useCache(startRedis);
  const { gateway, held, deploy, ask, learn, result } = cache;
  cacheContract(cache);

  test("no key shows content or a name", async () => {
    await deploy(SEMANTIC, {}, { project: "acme" });
    await learn();
    const keys = await held.store.call("KEYS", "*{cache:*");
    expect(keys.length).toBeGreaterThan(2);
    expect(keys.join()).not.toMatch(/vacation|acme|ai\.local|fixture/);
  });

  test("a stalled or dead Redis is a counted miss, and hits resume unaided", async () => {
    await deploy({ ...SEMANTIC, timeout_ms: 200 });
    await until(async () => (await result(ASKED)) === "hit");
    const errors = () => gateway.metric("sluice_cache_errors_total", { part: "store" });
    for (const fail of [() => held.store.child.kill("SIGSTOP"), () => held.store.kill()]) {
      const before = await errors();
      await fail();
      expect(await ask(ASKED)).toMatchObject({ status: 200, result: "miss" });
      expect(await errors()).toBeGreaterThan(before);
    }
    await held.store.start();
    await until(async () => (await result(REWORDED)) === "hit");
  });
});

describeWithRedis("on a cluster", () => cacheContract(useCache(startCluster)));

const url = process.env.REDIS_STACK_URL;
describe.skipIf(!url)("on the search module", () => {
  const config = { url, key_prefix: `sluice:${crypto.randomUUID()}:` };
  cacheContract(useCache(async () => ({ config, stop() {} })));
});
