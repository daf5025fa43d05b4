import { beforeEach } from "bun:test";
import { DIMENSION, embeddingProvider, topicEmbeddings } from "./embeddings.ts";
import { configFor } from "./gateway.ts";
import { useGateway } from "./suite.ts";

/** A gateway with an embedder, and ways to fill knowledge bases and to see what the model was sent. */
export function useGrounding(options = {}) {
  const { mock, gateway } = useGateway({}, options);
  const serve = () => {
    mock.on("/v1/embeddings", topicEmbeddings);
    mock.on("/v1/responses", () => ({ id: "resp_1", object: "response", status: "completed", output: [] }));
  };
  beforeEach(serve);
  const config = (policies, { guardrails = {}, origin = { project: "acme" } as object, ...rest } = {}) =>
    configFor(mock, {
      embedding_providers: { topics: embeddingProvider(mock) },
      origin,
      action: { policies, guardrails },
      ...rest,
    });
  const put = async (path, body) => {
    const response = await gateway.admin(path, { method: "PUT", body });
    if (!response.ok) throw new Error(await response.text());
  };
  const lastSent = () => mock.calls.findLast(({ path }) => /completions|responses/.test(path)).json;
  const sentBy = async (pending) => {
    const response = await pending;
    if (!response.ok) throw new Error(await response.text());
    return lastSent();
  };
  return {
    mock,
    gateway,
    config,
    serve,
    deploy: (policies, rest = {}) => gateway.deploy(config(policies, rest)),
    /** `settings` may be `EMBEDDED`; without an embedder, the search is by keyword. */
    async fill(name, documents, settings = {}, project = "acme") {
      const base = `/admin/projects/${project}/knowledge-bases/${name}`;
      await put(base, JSON.stringify(settings));
      for (const [document, text] of Object.entries(documents)) await put(`${base}/documents/${document}`, text);
    },
    sentBy,
    /** The last message's content, as the model got it. */
    prompted: async (...request: Parameters<typeof gateway.chat>) =>
      (await sentBy(gateway.chat(...request))).messages.at(-1).content,
    responded: (fields) => sentBy(gateway.post("/v1/responses", { model: "m", ...fields })),
    queries: () => mock.callsTo("/v1/embeddings").flatMap(({ json }) => json.input),
    trace: async (response) => {
      const id = response.headers.get("x-request-id");
      await gateway.logLine(id);
      return (await gateway.adminJson(`/admin/traces/${id}`)).steps;
    },
  };
}

export const EMBEDDED = { embedding_provider: "topics", embedding_dimension: DIMENSION };
export const user = (content) => ({ role: "user", content });
export const system = (content) => ({ role: "system", content });
