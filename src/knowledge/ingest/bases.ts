import { invalidRequest } from "../../core/refusal.ts";
import { type Index, indexesOf, type KnowledgeBase } from "../catalogue.ts";
import { DEFAULT_CHUNK_SIZE } from "../chunk.ts";
import { DEFAULT_EMBEDDING_DIMENSION, DEFAULT_EMBEDDING_MODEL, type Embedding } from "../embedder.ts";
import { DEFAULT_NAME, type Knowledge, vectorDbNamed } from "../knowledge.ts";
import { newIndexId } from "../passage-store.ts";
import { acrossAllProjects, projectScope } from "../scope.ts";
import type { BaseAddress, BaseRequest } from "./requests.ts";

export function settingsOf({ vector_db, collection, embedding, chunk_size, chunk_overlap }: Index): BaseRequest {
  return {
    vector_db,
    collection,
    embedding_provider: embedding?.provider,
    embedding_model: embedding?.model,
    embedding_dimension: embedding?.dimension,
    chunk_size,
    chunk_overlap,
  };
}

export async function findBase({ catalogue }: Knowledge, { project, kb }: BaseAddress): Promise<KnowledgeBase> {
  const [base] = await catalogue.knowledgeBases(projectScope(project, kb));
  if (base) return base;
  throw invalidRequest("knowledge_base_not_found", "the project has no knowledge base of that name", 404);
}

/** The record as it is now. One that was made again under the same name is another. */
export async function currentBase(knowledge: Knowledge, { id, project, name }: KnowledgeBase): Promise<KnowledgeBase> {
  const base = await findBase(knowledge, { project, kb: name });
  if (base.id === id) return base;
  throw invalidRequest("knowledge_base_not_found", "the knowledge base was deleted meanwhile", 404);
}

function embeddingFor(knowledge: Knowledge, request: BaseRequest): Embedding | undefined {
  const { embedding_provider: provider, embedding_model: model, embedding_dimension: dimension } = request;
  if (provider === undefined) {
    if (model === undefined && dimension === undefined) return undefined;
    throw invalidRequest("invalid_body", "an embedding model or dimension needs an embedding_provider");
  }
  const embedding = {
    provider,
    model: model ?? DEFAULT_EMBEDDING_MODEL,
    dimension: dimension ?? DEFAULT_EMBEDDING_DIMENSION,
  };
  try {
    knowledge.embedders(embedding);
  } catch {
    throw invalidRequest("invalid_body", "embedding_provider is not among the configured embedding_providers");
  }
  return embedding;
}

function newIndex(knowledge: Knowledge, request: BaseRequest): Index {
  const { vector_db = DEFAULT_NAME, collection = DEFAULT_NAME, chunk_size = DEFAULT_CHUNK_SIZE } = request;
  const { chunk_overlap = Math.floor(chunk_size / 10) } = request;
  const embedding = embeddingFor(knowledge, request);
  const vectorDb = knowledge.vectorDbs.get(vector_db);
  if (!vectorDb) throw invalidRequest("invalid_body", "vector_db is not among the configured vector_dbs");
  if (embedding && vectorDb.dimension && embedding.dimension !== vectorDb.dimension)
    throw invalidRequest("invalid_body", `embedding_dimension must be the vector_db's, ${vectorDb.dimension}`);
  if (chunk_overlap > chunk_size / 2)
    throw invalidRequest("invalid_body", "chunk_overlap must be at most half of chunk_size");
  return { id: newIndexId(), vector_db, collection, embedding, chunk_size, chunk_overlap };
}

function neighboursOf(index: Index, bases: KnowledgeBase[]): Index[] {
  return bases
    .flatMap(indexesOf)
    .filter(({ vector_db, collection }) => vector_db === index.vector_db && collection === index.collection);
}

/** Makes an empty index in its store, and pins its collection. */
async function createIndex(knowledge: Knowledge, request: BaseRequest): Promise<Index> {
  const { catalogue } = knowledge;
  const index = newIndex(knowledge, request);
  const pinned = (await catalogue.collection(index.vector_db, index.collection))?.embedding;
  if (pinned && index.embedding && !Bun.deepEquals(pinned, index.embedding)) {
    const message = "the collection is pinned to another embedding provider, model or dimension; name a new collection";
    throw invalidRequest("collection_pinned", message, 409);
  }
  await vectorDbNamed(knowledge, index.vector_db).store.createIndex(index);
  const embedding = pinned ?? index.embedding;
  await catalogue.saveCollection({ vector_db: index.vector_db, name: index.collection, embedding });
  return index;
}

/** Drops, or unpins, the collections of indexes that are gone, where no other index needs them. */
async function releaseCollections({ catalogue, vectorDbs }: Knowledge, gone: Index[]): Promise<void> {
  const bases = await catalogue.knowledgeBases(acrossAllProjects());
  for (const index of gone) {
    const neighbours = neighboursOf(index, bases);
    if (neighbours.length === 0) {
      await vectorDbs.get(index.vector_db)?.store.dropCollection(index.collection);
      await catalogue.deleteCollection(index.vector_db, index.collection);
    } else if (index.embedding && !neighbours.some(({ embedding }) => embedding))
      await catalogue.saveCollection({ vector_db: index.vector_db, name: index.collection });
  }
}

/**
 * Creates it, or sets it on its way to the settings given, which a new `building` index then has. Omitted settings
 * stay. With `rebuild` it must exist, and gets a new index even if nothing changes.
 */
export function putBase(
  knowledge: Knowledge,
  address: BaseAddress,
  request: BaseRequest,
  rebuild: boolean,
): Promise<KnowledgeBase> {
  const { catalogue } = knowledge;
  const { project, kb: name } = address;
  return catalogue.exclusively(async () => {
    const [base] = rebuild
      ? [await findBase(knowledge, address)]
      : await catalogue.knowledgeBases(projectScope(project, name));
    // The record comes last, so that nothing finds a knowledge base that cannot be searched.
    if (!base) {
      const index = await createIndex(knowledge, request);
      const created = { id: newIndexId(), project, name, index, created_at: new Date().toISOString() };
      await catalogue.saveKnowledgeBase(created);
      return created;
    }
    const target = settingsOf(base.building ?? base.index);
    const isResized = (request.chunk_size ?? target.chunk_size) !== target.chunk_size;
    const wanted = { ...target, ...(isResized && { chunk_overlap: undefined }), ...request };
    const matches = (index: Index): boolean =>
      Bun.deepEquals(settingsOf(newIndex(knowledge, wanted)), settingsOf(index));
    if (base.building ? matches(base.building) : !rebuild && matches(base.index)) return base;
    const building = !rebuild && matches(base.index) ? undefined : await createIndex(knowledge, wanted);
    const changed = { ...base, building, retired: [base.retired ?? [], base.building ?? []].flat() };
    await catalogue.saveKnowledgeBase(changed);
    return changed;
  });
}

/** Gives up the `building` index. The one that serves is untouched. */
export function cancelReindex(knowledge: Knowledge, address: BaseAddress): Promise<KnowledgeBase> {
  return knowledge.catalogue.exclusively(async () => {
    const { building = [], retired = [], ...kept } = await findBase(knowledge, address);
    const base = { ...kept, retired: retired.concat(building) };
    await knowledge.catalogue.saveKnowledgeBase(base);
    return base;
  });
}

export function dropRetired(knowledge: Knowledge, known: KnowledgeBase): Promise<void> {
  return knowledge.catalogue.exclusively(async () => {
    const { retired = [], ...base } = await currentBase(knowledge, known);
    if (retired.length === 0) return;
    for (const index of retired) await knowledge.vectorDbs.get(index.vector_db)?.store.dropIndex(index);
    await knowledge.catalogue.saveKnowledgeBase(base);
    await releaseCollections(knowledge, retired);
  });
}

export interface Deletion {
  base: KnowledgeBase;
  isCollectionDropped: boolean;
  /** No other project has one of its name. */
  isLastOfName: boolean;
}

export function deleteBase(knowledge: Knowledge, address: BaseAddress, isDryRun: boolean): Promise<Deletion> {
  const { catalogue, vectorDbs } = knowledge;
  return catalogue.exclusively(async () => {
    const base = await findBase(knowledge, address);
    const others = (await catalogue.knowledgeBases(acrossAllProjects())).filter(({ id }) => id !== base.id);
    if (!isDryRun) {
      // Passages go first: after a crash the record remains, searches fail closed, and the call can be repeated.
      for (const index of indexesOf(base)) await vectorDbs.get(index.vector_db)?.store.dropIndex(index);
      await catalogue.deleteKnowledgeBase(base);
      await releaseCollections(knowledge, indexesOf(base));
    }
    const isCollectionDropped = neighboursOf(base.index, others).length === 0;
    return { base, isCollectionDropped, isLastOfName: others.every(({ name }) => name !== base.name) };
  });
}
