import { expect } from "bun:test";
import { seeded } from "../../bench/inputs.ts";
import { configFor } from "./gateway.ts";

const PIECES = [..."aA *%_,|:/\\-{}@\"'?#&[]()~+", "東", "é", "e\u0301", "%2F", "%25", " OR 1=1", "..a", "null"];
const TWINS = [(id) => id.toUpperCase(), (id) => `${id} `, (id) => `${id}*`, (id) => `${id},a`, encodeURIComponent];
const MARK = /owner\d+x/g;
const marksIn = (value) => [...new Set(JSON.stringify(value).match(MARK))].sort();

/**
 * Fills projects and knowledge bases whose ids are awkward and nearly alike with documents that all match one query,
 * and checks that each route shows a scope exactly its own. It deploys its own config: `config` adds to that (such as
 * `vector_dbs`), and `base` to each knowledge base (such as `vector_db`). It deletes what it made.
 */
export async function checkScopes({ gateway, mock, seed, config = {}, base = {} }) {
  const random = seeded(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const word = () => `a${pick(PIECES)}${pick(PIECES)}`.replace("#{", "#");
  const [one, two] = [word(), word()];
  const ids = [...new Set([one, two, "a", "*", "%", `a:${one}`, `${one}:a`, ...TWINS.map((twin) => twin(one))])];
  const pairs = ids.flatMap((project) => [...new Set([one, "a", pick(ids)])].map((kb) => ({ project, kb })));
  const scopes = pairs.map(({ project, kb }, at) => {
    const root = `/admin/projects/${encodeURIComponent(project)}`;
    return { project, kb, root, path: `${root}/knowledge-bases/${encodeURIComponent(kb)}`, mark: `owner${at}x` };
  });
  const placement = { collection: `scopes-${seed}`, ...base };
  const embedding_providers = { mock: { type: "openai", base_url: `${mock.url}/v1`, allow_private_base_url: true } };
  const origin = {
    authentication: { keys: ids.map((project, at) => ({ name: `k${at}`, key: keyOf(project), project })) },
  };
  const deploy = (rag) => {
    const policies = [{ type: "rag", top_k: 100, similarity_threshold: 0, ...placement, ...rag }];
    return gateway.deploy(configFor(mock, { embedding_providers, origin, action: { policies }, ...config }));
  };
  const call = async (method, path, body = undefined) => {
    const response = await gateway.admin(path, {
      method,
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    expect([seed, path, response.status]).toEqual([seed, path, 200]);
    return response.json();
  };
  const expectOwn = (found, project, kb = undefined) => {
    const own = scopes.filter((scope) => scope.project === project && scope.kb === (kb ?? scope.kb));
    expect({ seed, project, kb, marks: marksIn(found) }).toEqual({ seed, project, kb, marks: marksIn(own) });
  };

  mock.on("/v1/embeddings", ({ json }) => ({ data: json.input.map((_, index) => ({ index, embedding: [1, 0] })) }));
  await deploy({});
  await Promise.all(
    scopes.map(async ({ path, mark }) => {
      await call("PUT", path, { ...placement, embedding_provider: "mock", embedding_dimension: 2 });
      for (const name of ["same", mark]) await call("PUT", `${path}/documents/${name}.txt`, `shared secret ${mark}`);
    }),
  );
  for (const { project, kb, root, path, mark } of scopes) {
    for (const search of ["keyword", "vector", "hybrid"]) {
      const query = { query: "shared secret", top_k: 100, similarity_threshold: 0, search };
      expectOwn(await call("POST", `${root}/search`, query), project);
      expectOwn(await call("POST", `${root}/search`, { ...query, knowledge_base: kb }), project, kb);
    }
    expectOwn(await call("GET", `${path}/documents`), project, kb);
    const foreign = pick(scopes.filter((scope) => scope.mark !== mark)).mark;
    for (const method of ["GET", "DELETE"])
      expect((await gateway.admin(`${path}/documents/${foreign}.txt`, { method })).status).toBe(404);
  }
  for (const kb of [undefined, one, "a"]) {
    await deploy({ knowledge_base: kb });
    for (const project of ids) {
      const answer = await gateway.chat("shared secret", {}, { authorization: `Bearer ${keyOf(project)}` });
      expect(answer.status).toBe(200);
      expectOwn(mock.modelCalls().at(-1).json.messages, project, kb);
    }
  }
  // Deleting one takes nothing from those that remain.
  for (const { project, kb, root, path } of scopes) {
    expectOwn(await call("POST", `${root}/search`, { query: "secret", knowledge_base: kb }), project, kb);
    await call("DELETE", path);
  }
}

function keyOf(project) {
  return `key-${Bun.SHA256.hash(project, "hex")}`;
}
