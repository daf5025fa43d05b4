import { expect, test } from "bun:test";
import { Cancellation } from "../../src/core/cancellation.ts";
import { MissingIndex } from "../../src/knowledge/errors.ts";
import { newIndexId } from "../../src/knowledge/passage-store.ts";
import { retrieve } from "../../src/knowledge/retrieve.ts";
import { acrossAllProjects, projectScope } from "../../src/knowledge/scope.ts";
import { seeded } from "./random.ts";

const AWKWARD = ["acme", "ACME", "acme ", "acme,evil", "ac*", "a\\-b", "a-b", "a\0b", "a", 'x" or "1', "東京", "%"];
export const within = (indexes, minScore = 0) => ({ indexes, limit: 20, minScore, cancellation: new Cancellation() });
export const texts = (hits) => hits.map((hit) => hit.text);

/** What every PassageStore does. `writer` and `reader` are two connections to one store. */
export function passageStoreContract(writer, reader) {
  async function indexWith(passages, embedding = undefined, collection = newIndexId()) {
    const index = { id: newIndexId(), collection, embedding };
    await writer.createIndex(index);
    await writer.replaceDocuments(index, [{ name: "doc", passages }]);
    return index;
  }

  test("keywords rank from 0 to 1 in any script, and a query is never syntax", async () => {
    const passage = { text: "Refunds take ten days", heading: "Billing", page: 2 };
    const index = await indexWith([{ text: "Days off" }, passage, { text: "我们的办公室在北京" }]);
    const hits = await reader.searchKeywords('refund days" OR * -(@x:{', within([index]));
    expect(texts(hits)).toEqual([passage.text, "Days off"]);
    expect(hits[0]).toMatchObject({ ...passage, index: index.id, document: "doc", position: 1 });
    expect(hits.every(({ score }) => score > 0 && score <= 1)).toBe(true);
    expect(texts(await reader.searchKeywords("北京在哪里", within([index])))).toEqual(["我们的办公室在北京"]);
    expect(await reader.searchKeywords("", within([index]))).toEqual([]);
  });

  test("vectors score by cosine, and a wrong dimension changes nothing", async () => {
    const at = (text, ...values) => ({ text, vector: Float32Array.from(values) });
    const index = await indexWith([at("far", 0, 1), at("near", 0.6, 0.8), at("same", 1, 0)], { dimension: 2 });
    await expect(writer.replaceDocuments(index, [{ name: "doc", passages: [at("bad", 1)] }])).rejects.toThrow();
    const hits = await reader.searchVectors(Float32Array.of(1, 0), within([index], 0.5));
    expect(texts(hits)).toEqual(["same", "near"]);
    expect(hits[1].score).toBeCloseTo(0.6);
    await expect(reader.searchVectors(Float32Array.of(1), within([index]))).rejects.toThrow();
  });

  test("a document is replaced or removed whole, and no other is touched", async () => {
    const index = await indexWith([{ text: "old apple" }, { text: "older apple" }]);
    await writer.replaceDocuments(index, [{ name: "doc", passages: [{ text: "new apple" }] }]);
    await writer.replaceDocuments(index, [{ name: "DOC", passages: [] }]);
    expect(texts(await reader.searchKeywords("apple", within([index])))).toEqual(["new apple"]);
    await writer.replaceDocuments(index, [{ name: "doc", passages: [] }]);
    expect(await reader.searchKeywords("apple", within([index]))).toEqual([]);
  });

  test("indexes are apart, and a dropped one is an error", async () => {
    const one = await indexWith([{ text: "apple one" }]);
    const two = await indexWith([{ text: "apple two" }], undefined, one.collection);
    expect(texts(await reader.searchKeywords("apple", within([two])))).toEqual(["apple two"]);
    expect(await reader.searchKeywords("apple", within([one, two]))).toHaveLength(2);
    await writer.dropIndex(one);
    await expect(reader.searchKeywords("apple", within([one, two]))).rejects.toBeInstanceOf(MissingIndex);
    await writer.dropCollection(two.collection);
    await expect(reader.searchKeywords("apple", within([two]))).rejects.toBeInstanceOf(MissingIndex);
  });
}

/** What every Catalogue does. `writer` and `reader` are two connections to one that starts empty. */
export function catalogueContract(writer, reader) {
  const baseOf = (project, name) => ({ id: newIndexId(), project, name, index: { id: newIndexId() }, created_at: "" });

  test("a scope sees exactly its own knowledge bases", async () => {
    const bases = AWKWARD.map((name) => baseOf(name, name));
    for (const base of bases) await writer.saveKnowledgeBase(base);
    for (const base of bases) {
      for (const scope of [
        projectScope(base.project),
        projectScope(base.project, base.name),
        acrossAllProjects(base.name),
      ])
        expect(await reader.knowledgeBases(scope)).toEqual([base]);
    }
    expect(await reader.knowledgeBases(projectScope("acme", "ACME"))).toEqual([]);
    expect(await reader.knowledgeBases(acrossAllProjects())).toHaveLength(bases.length);
  });

  test("a source is kept while its record names it", async () => {
    const base = baseOf("sources", "kb");
    const save = (fields, source?) => writer.saveDocuments(base, [{ record: { name: "a", ...fields }, source }]);
    await writer.saveKnowledgeBase(base);
    await save({ pending_hash: "01" }, Uint8Array.of(0, 255));
    await save({ hash: "01", pending_hash: "02" }, Uint8Array.of(2));
    await writer.saveKnowledgeBase(base);
    expect([...(await reader.source(base, "a", "01"))]).toEqual([0, 255]);
    await save({ hash: "02" });
    expect(await reader.source(base, "a", "01")).toBeUndefined();
    expect(await reader.documents(base)).toEqual([{ name: "a", hash: "02" }]);
    await writer.deleteKnowledgeBase(base);
    expect([await reader.document(base, "a"), await reader.source(base, "a", "02")]).toEqual([undefined, undefined]);
  });
}

function unitVector(random, dimension) {
  const vector = Float32Array.from({ length: dimension }, () => random() - 0.5);
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

/** What holds across a store and a catalogue together. Each argument is a `{ writer, reader }`. */
export function isolationContract(store, catalogue) {
  async function baseWith(project, name, collection, passages) {
    const embedding = { provider: "p", model: "m", dimension: passages[0].vector.length };
    const index = { id: newIndexId(), vector_db: "default", collection, embedding };
    await store.writer.createIndex(index);
    await store.writer.replaceDocuments(index, [{ name, passages }]);
    await catalogue.writer.saveKnowledgeBase({ id: newIndexId(), project, name, index, created_at: "" });
    return index;
  }

  test("no passage crosses a scope, whatever the ids", async () => {
    const random = seeded(4).next;
    const pieces = [...AWKWARD, ":", "{", "}", "|", "*", "\n", '","', "é", "e\u0301", "😀", "x}|@t:{"];
    const piece = () => pieces[Math.floor(random() * pieces.length)];
    const id = () => piece() + (random() < 0.5 ? piece() : "");
    // Pairs that read the same once joined, and seeded ones.
    const pairs = ["", ":", "\0", '","'].flatMap((glue) => [
      [`~a${glue}b`, "c"],
      ["~a", `b${glue}c`],
    ]);
    while (pairs.length < 60) pairs.push([`~${id()}`, id()]);
    const owners = [...new Set(pairs.map((pair) => JSON.stringify(pair)))].map((pair) => JSON.parse(pair));
    const vector = Float32Array.of(1, 0);
    for (const [at, [project, name]] of owners.entries())
      await baseWith(project, name, "shared {*}", [{ text: `secret ${at}`, vector }]);

    const vectorDbs = new Map([["default", { store: store.reader }]]);
    const knowledge = { catalogue: catalogue.reader, vectorDbs, embedders: () => ({ embed: async () => [vector] }) };
    for (const [project, name] of owners) {
      for (const named of [name, undefined]) {
        const own = owners.flatMap(([p, n], at) => (p === project && n === (named ?? n) ? `secret ${at}` : []));
        for (const search of ["keyword", "vector", "hybrid"] as const) {
          const scope = projectScope(project, named);
          const retrieval = { scope, query: "secret", topK: 50, search, cancellation: new Cancellation() };
          expect(texts(await retrieve(knowledge as never, retrieval)).sort()).toEqual(own.sort());
        }
      }
    }
  });

  test("a tenant with 0.1% of a collection's vectors finds its own nearest", async () => {
    const random = seeded(5).next;
    const passages = (count) =>
      Array.from({ length: count }, (_, at) => ({ text: `${at}`, vector: unitVector(random, 4) }));
    const own = passages(10);
    await baseWith("large", "kb", "uneven", passages(9990));
    const index = await baseWith("small", "kb", "uneven", own);
    for (const { vector } of passages(50)) {
      const cosine = (passage) => vector.reduce((sum, value, at) => sum + value * passage.vector[at], 0);
      const nearest = own.toSorted((left, right) => cosine(right) - cosine(left)).slice(0, 4);
      const hits = await store.reader.searchVectors(vector, { ...within([index], -1), limit: 4 });
      expect(texts(hits)).toEqual(texts(nearest));
    }
  }, 60_000);

  test("a search during a replacement sees one whole version", async () => {
    const vector = Float32Array.of(1, 0);
    // Apart from each other: a graph cannot reach every one of many equal vectors.
    const turned = (angle) => Float32Array.of(Math.cos(angle), Math.sin(angle));
    const version = (round) =>
      Array.from({ length: 40 }, (_, at) => ({ text: `pear ${round}`, vector: turned(at / 40 + round / 400) }));
    const index = await baseWith("swaps", "doc", "swaps", version(0));
    let isWriting = true;
    const writing = (async () => {
      for (let round = 1; round <= 8; round++)
        await store.writer.replaceDocuments(index, [{ name: "doc", passages: version(round) }]);
    })().finally(() => (isWriting = false));
    const options = { ...within([index]), limit: 40 };
    do {
      const searches = [store.reader.searchKeywords("pear", options), store.reader.searchVectors(vector, options)];
      for (const hits of await Promise.all(searches)) expect([hits.length, new Set(texts(hits)).size]).toEqual([40, 1]);
    } while (isWriting);
    await writing;
  });
}
