import { expect, test } from "bun:test";
import { Cancellation } from "../../src/core/cancellation.ts";
import { MissingIndex } from "../../src/knowledge/errors.ts";
import { newIndexId } from "../../src/knowledge/passage-store.ts";
import { acrossAllProjects, projectScope } from "../../src/knowledge/scope.ts";

const AWKWARD = ["acme", "ACME", "acme ", "acme,evil", "ac*", "a\\-b", "a-b", "a\0b", "a", 'x" or "1', "東京", "%"];
const within = (indexes, minScore = 0) => ({ indexes, limit: 20, minScore, cancellation: new Cancellation() });
const texts = (hits) => hits.map((hit) => hit.text);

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
