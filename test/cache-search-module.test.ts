import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import { RedisQuestionIndex } from "../src/stores/redis/question-index.ts";
import { describeWithRedis } from "./support/redis.ts";
import { startSearchModule } from "./support/search-module.ts";
import { allowSlowTests } from "./support/suite.ts";

allowSlowTests();

describeWithRedis("the cache's questions on the search module, or its recorded replies", async () => {
  const server = await startSearchModule(join(import.meta.dir, "fixtures/redis-cache-search.jsonl"));
  const redis = server.connect();
  const space = crypto.randomUUID().replaceAll("-", "");
  const index = new RedisQuestionIndex(redis, space);
  const add = (key, partition, values, ttlMs = 60_000) =>
    index.add({ key, partition, text: `text of ${key}`, vector: Float32Array.from(values) }, ttlMs, 100);
  const similar = (partition, floor = 0.7) => index.similar(partition, Float32Array.of(1, 0), floor);
  const keys = async (...query) => (await similar(...query)).map(({ key }) => key);
  afterAll(() => server.stop());

  test("finds a partition's questions above the floor, closest first", async () => {
    expect(await keys("0a")).toEqual([]);
    await add("near", "0a", [0.8, 0.6]);
    await add("same", "0a", [1, 0]);
    await add("far", "0a", [0, 1]);
    await add("elsewhere", "0b", [1, 0]);
    expect(await keys("0a")).toEqual(["same", "near"]);
    expect(await similar("0a", 0.9)).toEqual([{ key: "same", text: "text of same" }]);
  });

  test("leaves out expired and purged questions", async () => {
    await add("brief", "0c", [1, 0], 1);
    await add("purged", "0c", [1, 0]);
    await Bun.sleep(10);
    await index.remove("purg*");
    expect(await keys("0c")).toEqual([]);
  });

  test("a lost index is made again", async () => {
    await redis.call("FT.DROPINDEX", redis.key(space, "1:questions:search:2"), "DD");
    expect(await keys("0a")).toEqual([]);
    await add("new", "0d", [1, 0]);
    expect(await keys("0d")).toEqual(["new"]);
  });
});
