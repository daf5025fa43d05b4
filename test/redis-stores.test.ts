import { afterAll, expect, test } from "bun:test";
import { MissingIndex } from "../src/knowledge/errors.ts";
import { newIndexId } from "../src/knowledge/passage-store.ts";
import { RedisCatalogue } from "../src/stores/redis/catalogue.ts";
import { RedisPassageStore } from "../src/stores/redis/passage-store.ts";
import { until } from "./support/gateway.ts";
import { connect, describeWithRedis, startCluster, startRedis } from "./support/redis.ts";
import { catalogueContract, isolationContract, passageStoreContract, texts, within } from "./support/store-contract.ts";
import { allowSlowTests } from "./support/suite.ts";

allowSlowTests();

function contractOn(server) {
  const [one, two] = [connect(server.config), connect(server.config)];
  const store = { writer: new RedisPassageStore(one, "default"), reader: new RedisPassageStore(two, "default") };
  const catalogue = { writer: new RedisCatalogue(one), reader: new RedisCatalogue(two) };
  afterAll(async () => {
    one.close();
    two.close();
    await server.stop();
  });
  passageStoreContract(store.writer, store.reader);
  catalogueContract(catalogue.writer, catalogue.reader);
  return { connection: one, store, catalogue };
}

describeWithRedis("on a cluster", async () => void contractOn(await startCluster()));

describeWithRedis("on one server", async () => {
  const server = await startRedis();
  const { connection, store, catalogue } = contractOn(server);
  isolationContract(store, catalogue);
  const vector = Float32Array.of(1, 0);
  const document = (text, count = 1) => [{ name: "doc", passages: Array(count).fill({ text, vector }) }];
  async function indexOf(text) {
    const index = { id: newIndexId(), collection: "own", embedding: { dimension: 2 } };
    await store.writer.createIndex(index);
    await store.writer.replaceDocuments(index, document(text));
    return index;
  }
  const keysOf = async ({ id }) => (await server.call("KEYS", `*${id}*`)) as string[];

  test("a write cut short at any step leaves one whole version, and the next clears up", async () => {
    for (let steps = 1; steps <= 5; steps++) {
      const index = await indexOf("plum old");
      const dying = connect(server.config);
      const run = dying.run.bind(dying);
      let left = steps;
      dying.run = (...args) => (left-- > 0 ? run(...args) : Promise.reject(new Error("killed")));
      const writing = new RedisPassageStore(dying, "default").replaceDocuments(index, document("plum new", 40));
      await expect(writing.finally(() => dying.close())).rejects.toThrow("killed");
      const expected = steps < 5 ? ["plum old"] : ["plum new"];
      const options = { ...within([index]), limit: 1 };
      expect(texts(await store.reader.searchKeywords("plum", options))).toEqual(expected);
      expect(texts(await store.reader.searchVectors(vector, options))).toEqual(expected);
      await store.writer.replaceDocuments(index, document("", 0));
      expect(await keysOf(index)).toEqual([`sluice:{${index.id}}:state`]);
    }
  });

  test("a reader that remembers a word's postings sees each change at once", async () => {
    const index = await indexOf("plum pear");
    const search = (query) => store.reader.searchKeywords(query, within([index]));
    const first = await search("plum pear");
    expect(await search("plum pear")).toEqual(first);

    await store.writer.replaceDocuments(index, document("quince pear"));
    expect(await search("plum")).toEqual([]);
    expect(texts(await search("pear quince"))).toEqual(["quince pear"]);
    await store.writer.dropIndex(index);
    await expect(search("pear quince")).rejects.toBeInstanceOf(MissingIndex);
  });

  test("passages score the same however far apart their ids are", async () => {
    const passages = ["plum plum pear", "pear fig", "plum", "fig fig plum pear", "pear"];
    async function ranking(gap) {
      const index = await indexOf("quince");
      const key = `sluice:{${index.id}}:state`;
      for (const text of passages) {
        const state = JSON.parse(await server.call("GET", key));
        await server.call("SET", key, JSON.stringify({ ...state, next: state.next + gap }));
        await store.writer.replaceDocuments(index, [{ name: text, passages: [{ text, vector }] }]);
      }
      const hits = await store.reader.searchKeywords("plum pear fig", within([index]));
      return hits.map(({ text, score }) => [text, score]);
    }
    const close = await ranking(0);
    expect(close).toHaveLength(5);
    for (const gap of [4095, 8190, 8191, 500_000_000]) expect(await ranking(gap)).toEqual(close);
  });

  test("a lost vector set is an error, and a dropped index leaves no key", async () => {
    const index = await indexOf("fig");
    await server.call("DEL", `sluice:{${index.id}}:vectors`);
    await expect(store.reader.searchVectors(vector, within([index]))).rejects.toBeInstanceOf(MissingIndex);
    await store.writer.dropIndex(index);
    expect(await keysOf(index)).toEqual([]);
  });

  test("data of another format is refused", async () => {
    const index = await indexOf("fig");
    await server.call("SET", `sluice:{${index.id}}:state`, '{"format":99}');
    await expect(store.reader.searchKeywords("fig", within([index]))).rejects.toThrow("format 99");
  });

  test("hosts take turns, and one that lost its turn cannot write", async () => {
    let inside = 0;
    const turn = (host) =>
      host.exclusively(async () => {
        const seen = ++inside;
        await Bun.sleep(2);
        inside--;
        return seen;
      });
    const hosts = [catalogue.writer, catalogue.reader];
    expect(await Promise.all([...hosts, ...hosts, ...hosts].map(turn))).toEqual([1, 1, 1, 1, 1, 1]);
    const stalled = catalogue.writer.exclusively(async () => {
      await server.call("SET", "sluice:{catalogue}:lease", "a host that then died", "PX", 50);
      await catalogue.writer.saveCollection({ vector_db: "default", name: "late" });
    });
    await expect(stalled).rejects.toThrow("lost its turn");
    expect(await catalogue.reader.exclusively(() => catalogue.reader.collection("default", "late"))).toBeUndefined();
  });

  test("a subscriber is told each time it starts to listen", async () => {
    const channel = connection.key("test", "news");
    const heard = [];
    const note = (what) => void heard.push(what);
    const stop = connection.subscribe(channel, note, () => note("listening"));
    await until(() => heard.length === 1);
    await server.call("CLIENT", "KILL", "TYPE", "pubsub");
    await until(() => heard.length === 2);
    await connection.call("publish", channel, "hello");
    await until(() => heard.length === 3);
    stop();
    expect(heard).toEqual(["listening", "listening", "hello"]);
  });
});
