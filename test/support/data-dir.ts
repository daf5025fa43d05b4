import { embeddingProvider, topicEmbeddings } from "./embeddings.ts";
import { configFor, startGateway } from "./gateway.ts";

/** A gateway whose data_dir is `dir/.sluice`, with an embedder and a second store, and calls for project `acme`. */
export async function gatewayIn(dir, mock) {
  mock.on("/v1/embeddings", topicEmbeddings);
  const config = configFor(mock, {
    embedding_providers: { topics: embeddingProvider(mock) },
    vector_dbs: { second: { type: "sqlite" } },
  });
  const gateway = await startGateway(config, { dir });
  async function call(method, path, body = undefined) {
    const sent = typeof body === "object" ? JSON.stringify(body) : body;
    const response = await gateway.admin(`/admin/projects/acme${path}`, { method, body: sent });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  return {
    ...gateway,
    call,
    search: async (knowledge_base, query, fields = {}) =>
      (await call("POST", "/search", { knowledge_base, query, ...fields })).passages,
    [Symbol.asyncDispose]: () => gateway.stop(),
  };
}
