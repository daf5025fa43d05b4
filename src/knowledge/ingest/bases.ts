import { invalidRequest } from "../../core/refusal.ts";
import { type Index, indexesOf, type KnowledgeBase } from "../catalogue.ts";
import { DEFAULT_CHUNK_SIZE } from "../chunk.ts";
import { DEFAULT_EMBEDDING_DIMENSION, DEFAULT_EMBEDDING_MODEL, type Embedding } from "../embedder.ts";
import { DEFAULT_NAME, type Knowledge, vectorDbNamed } from "../knowledge.ts";
import { newIndexId } from "../passage-store.ts";
import { acrossAllProjects, projectScope } from "../scope.ts";
import type { BaseAddress, BaseRequest } from "./requests.ts";

/** A knowledge base as the admin API shows it. */
export interface BaseView extends BaseRequest, Pick<KnowledgeBase, "project" | "name" | "created_at"> {}

export function viewOfBase({ project, name, created_at, index }: KnowledgeBase): BaseView {
  const { vector_db, collection, embedding, chunk_size, chunk_overlap } = index;
  return {
    project,
    name,
    vector_db,
    collection,
    embedding_provider: embedding?.provider,
    embedding_model: embedding?.model,
    embedding_dimension: embedding?.dimension,
    chunk_size,
    chunk_overlap,
    created_at,
  };
}

export async function findBase({ catalogue }: Knowledge, { project, kb }: BaseAddress): Promise<KnowledgeBase> {
  const [base] = await catalogue.knowledgeBases(projectScope(project, kb));
  if (base) return base;
  throw invalidRequest("knowledge_base_not_found", "the project has no knowledge base of that name", 404);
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

async function isCollectionInUse({ catalogue }: Knowledge, { vector_db, collection }: Index): Promise<boolean> {
  const indexes = (await catalogue.knowledgeBases(acrossAllProjects())).flatMap(indexesOf);
  return indexes.some((index) => index.vector_db === vector_db && index.collection === collection);
}

/** Creates it, or confirms that it exists with the settings given. */
export function putBase(knowledge: Knowledge, { project, kb }: BaseAddress, request: BaseRequest): Promise<BaseView> {
  const { catalogue } = knowledge;
  return catalogue.exclusively(async () => {
    const [existing] = await catalogue.knowledgeBases(projectScope(project, kb));
    if (existing) {
      const view = viewOfBase(existing);
      if (Bun.deepEquals({ ...view, ...request }, view)) return view;
      throw invalidRequest("knowledge_base_exists", "the knowledge base exists with other settings", 409);
    }
    const index = newIndex(knowledge, request);
    const pinned = (await catalogue.collection(index.vector_db, index.collection))?.embedding;
    if (pinned && index.embedding && !Bun.deepEquals(pinned, index.embedding)) {
      const message = "the collection is pinned to another embedding provider, model or dimension; name a new one";
      throw invalidRequest("collection_pinned", message, 409);
    }
    // The record comes last, so that nothing finds a knowledge base that cannot be searched.
    await vectorDbNamed(knowledge, index.vector_db).store.createIndex(index);
    const embedding = pinned ?? index.embedding;
    await catalogue.saveCollection({ vector_db: index.vector_db, name: index.collection, embedding });
    const base = { id: newIndexId(), project, name: kb, index, created_at: new Date().toISOString() };
    await catalogue.saveKnowledgeBase(base);
    return viewOfBase(base);
  });
}

export function deleteBase(knowledge: Knowledge, address: BaseAddress): Promise<{ collection_dropped: boolean }> {
  const { catalogue, vectorDbs } = knowledge;
  return catalogue.exclusively(async () => {
    const base = await findBase(knowledge, address);
    // Passages go first: after a crash the record remains, searches fail closed, and the call can be repeated.
    for (const index of indexesOf(base)) await vectorDbs.get(index.vector_db)?.store.dropIndex(index);
    await catalogue.deleteKnowledgeBase(base);
    for (const index of indexesOf(base)) {
      if (await isCollectionInUse(knowledge, index)) continue;
      await vectorDbs.get(index.vector_db)?.store.dropCollection(index.collection);
      await catalogue.deleteCollection(index.vector_db, index.collection);
    }
    return { collection_dropped: !(await catalogue.collection(base.index.vector_db, base.index.collection)) };
  });
}
