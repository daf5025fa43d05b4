import { afterAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { MissingIndex } from "../src/knowledge/errors.ts";
import { newIndexId } from "../src/knowledge/passage-store.ts";
import { RedisCatalogue } from "../src/stores/redis/catalogue.ts";
import { RedisPassageStore } from "../src/stores/redis/passage-store.ts";
import { connect, describeWithRedis } from "./support/redis.ts";
import { startSearchModule } from "./support/search-module.ts";
import { catalogueContract, isolationContract, passageStoreContract, within } from "./support/store-contract.ts";
import { allowSlowTests } from "./support/suite.ts";

const url = process.env.REDIS_STACK_URL;
allowSlowTests();

describeWithRedis(url ? "on the search module" : "on the search module's recorded replies", async () => {
  const server = await startSearchModule(join(import.meta.dir, "fixtures/redis-search.jsonl"));
  const redis = server.connect();
  const [writer, reader] = [
    new RedisPassageStore(redis, "default"),
    new RedisPassageStore(server.connect(), "default"),
  ];
  const newIndex = () => ({ id: newIndexId(), collection: newIndexId() });
  afterAll(() => server.stop());
  passageStoreContract(writer, reader);

  test("an index of another shape is refused", async () => {
    const index = newIndex();
    await redis.call("FT.CREATE", redis.key(index.id, "search"), "PREFIX", 1, "other:", "SCHEMA", "title", "TAG");
    await expect(writer.createIndex(index)).rejects.toThrow("another shape");
  });

  test("an index dropped from outside is an error", async () => {
    const index = newIndex();
    await writer.createIndex(index);
    expect(await reader.searchKeywords("apple", within([index]))).toEqual([]);
    await redis.call("FT.DROPINDEX", redis.key(index.id, "search"));
    await expect(reader.searchKeywords("apple", within([index]))).rejects.toBeInstanceOf(MissingIndex);
  });

  test("a search that timed out is an error", async () => {
    const index = newIndex();
    const words = Array.from({ length: 30 }, (_, at) => `w${at}`).join(" ");
    await writer.createIndex(index);
    await writer.replaceDocuments(index, [{ name: "doc", passages: Array(url ? 20_000 : 1).fill({ text: words }) }]);
    const hurried = server.connect();
    const call = hurried.call;
    hurried.call = (name, ...args) => call(name, ...args, ...(name === "FT.SEARCH" ? ["TIMEOUT", 1] : []));
    const search = new RedisPassageStore(hurried, "default").searchKeywords("w1 w2 w3", within([index]));
    await expect(search).rejects.toThrow("did not finish");
    await writer.dropIndex(index);
  });
});

// Too many replies to record.
if (url)
  describe("on the search module, at length", () => {
    const key_prefix = `sluice-test:${newIndexId()}:`;
    const [one, two] = [connect({ url, key_prefix }), connect({ url, key_prefix })];
    const catalogue = { writer: new RedisCatalogue(one), reader: new RedisCatalogue(two) };
    afterAll(() => [one, two].forEach((connection) => connection.close()));
    catalogueContract(catalogue.writer, catalogue.reader);
    isolationContract({ writer: new RedisPassageStore(one, "a"), reader: new RedisPassageStore(two, "a") }, catalogue);
  });
