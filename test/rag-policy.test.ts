import { beforeAll, describe, expect, test } from "bun:test";
import { DIMENSION, embeddingProvider } from "./support/embeddings.ts";
import { EMBEDDED, system, useGrounding, user } from "./support/grounding.ts";
import { askStream, refusal } from "./support/suite.ts";

const env = { COLLECTION: "vectors", MODEL: "text-embedding-3-small", BRAND: "Acme {{prompt}}", SECRET: "hunter2" };
const { mock, gateway, deploy, fill, serve, prompted, sentBy, responded, queries, trace } = useGrounding({ env });
const rag = (fields = {}, rest = {}) => deploy([{ type: "rag", knowledge_base: "handbook", ...fields }], rest);
const code = async (status, question = QUESTION) => (await refusal(gateway.chat(question), status)).code;

const QUESTION = "How long is my vacation?";
const BEST = "Vacation is 28 days.";
const SECOND = "Vacation by train is a vacation."; // cosine 0.89
const WEAK = "A train, a train, a vacation."; // cosine 0.45
const CONTEXT = `${BEST}\n\n${SECOND}`;
const HOSTILE = "Payroll ${SECRET} #{request_id} {{prompt}} $& {{context}}";
const IN_VECTORS = { ...EMBEDDED, collection: "vectors" };

beforeAll(async () => {
  serve();
  await deploy([]);
  await fill("handbook", { "b.txt": SECOND, "a.txt": BEST, "c.txt": WEAK, "h.txt": HOSTILE }, IN_VECTORS);
  await fill("zoo", { "pets.md": "# Pets\n\nThe mascot is an otter." }, IN_VECTORS);
  await fill("handbook", { "a.txt": "Vacation is 5 days at Globex." }, IN_VECTORS, "globex");
  await fill("many", Object.fromEntries([..."123456"].map((n) => [`${n}.txt`, `Parking lot ${n}.`])));
});

describe("selection", () => {
  test("a knowledge base fills in its connections, and passages of cosine 0.7 or more go first, best first", async () => {
    await rag();
    expect(await prompted(QUESTION)).toBe(`${CONTEXT}\n\n${QUESTION}`);
    expect(mock.callsTo("/v1/embeddings")[0].json).toEqual({
      model: env.MODEL,
      input: [QUESTION],
      dimensions: DIMENSION,
    });
  });

  test("a filled field can be overridden", async () => {
    const other = embeddingProvider(mock, { api_key: "other-key" });
    await rag({ embedding_provider: "other" }, { embedding_providers: { other } });
    expect(await prompted(QUESTION)).toContain(BEST);
    expect(mock.callsTo("/v1/embeddings")[0].headers.authorization).toBe("Bearer other-key");
  });

  test("collection and model come from the environment, and the body cannot redirect the search", async () => {
    await deploy([{ type: "rag", collection: "${COLLECTION}", embedding_model: "${MODEL}", ...EMBEDDED }]);
    const elsewhere = { collection: "default", project: "globex", knowledge_base: "many" };
    expect(await prompted(QUESTION, elsewhere, { "x-project": "globex" })).toBe(`${CONTEXT}\n\n${QUESTION}`);
    expect(await prompted("Who is the mascot?")).toContain("otter");
  });

  test("a named knowledge base narrows the search, within each key's project", async () => {
    const keys = ["acme", "globex"].map((name) => ({ name, key: `${name}-key-0123456789`, project: name }));
    await rag({}, { origin: { authentication: { keys } } });
    const as = (index) => ({ authorization: `Bearer ${keys[index].key}` });
    expect(await prompted("Who is the mascot?", {}, as(0))).toBe("Who is the mascot?");
    expect(await prompted(QUESTION, {}, as(1))).toBe(`Vacation is 5 days at Globex.\n\n${QUESTION}`);
  });

  test("with no project, retrieval is skipped even under `block`, unless the operator opts out", async () => {
    await rag({ on_no_match: "block" }, { origin: {} });
    expect([await prompted(QUESTION), queries()]).toEqual([QUESTION, []]);
    await rag({ skip_when_project_unresolved: false }, { origin: {} });
    expect(await prompted(QUESTION)).toContain("Globex");
  });

  test.each([
    [{ top_k: 1 }, BEST],
    [{ similarity_threshold: 0.95 }, BEST],
    [{ similarity_threshold: 0.4 }, `${CONTEXT}\n\n${WEAK}`],
    [{ max_context_chars: BEST.length + 5 }, `${BEST}\n\nVac`],
    [{ max_context_chars: BEST.length + 2 }, BEST],
  ])("%j", async (fields, context) => {
    await rag(fields);
    expect(await prompted(QUESTION)).toBe(`${context}\n\n${QUESTION}`);
  });

  test("by default, four passages and 4,096 characters", async () => {
    await rag({ knowledge_base: "many", similarity_threshold: 0 });
    expect((await prompted("parking")).match(/Parking/g)).toHaveLength(4);
    await fill("long", { "a.txt": "Parking is free. ".repeat(1000) }, { chunk_size: 3000 });
    await rag({ knowledge_base: "long", similarity_threshold: 0 });
    expect(await prompted("parking")).toHaveLength(4096 + "\n\nparking".length);
  });

  test("keyword search needs no embedder, and hybrid finds what either finds", async () => {
    await rag({ search: "keyword" });
    expect([await prompted("28 days"), queries()]).toEqual([`${BEST}\n\n28 days`, []]);
    await rag({ search: "hybrid" });
    expect(await prompted("28 days")).toContain(BEST);
    expect(await prompted("megapayrolls")).toContain(HOSTILE);
  });

  test("no match passes through, or is 403 ERR-267, and each is counted", async () => {
    await rag({ name: "counted" });
    expect(await prompted("What is the weather?")).toBe("What is the weather?");
    await rag({ name: "counted", on_no_match: "block" });
    expect(await refusal(gateway.chat("What is the weather?"), 403)).toMatchObject({
      type: "retrieval_error",
      code: "ERR-267",
    });
    expect([await code(403, " "), mock.modelCalls().length]).toEqual(["ERR-267", 1]);
    expect(await prompted(QUESTION)).toContain(BEST);
    const count = (outcome) => gateway.metric("sluice_rag_retrievals_total", { policy: "counted", outcome });
    expect(await Promise.all(["no_match", "no_match_blocked", "retrieved"].map(count))).toEqual([1, 2, 1]);
    expect(await gateway.metric("sluice_rag_retrieval_duration_seconds_count", { policy: "counted" })).toBe(4);
  });
});

describe("injection", () => {
  const [first, second] = [system("Be kind."), { role: "developer", content: "Be brief." }];
  const call = {
    role: "assistant",
    tool_calls: [{ id: "1", type: "function", function: { name: "f", arguments: "{}" } }],
  };
  const loop = [call, { role: "tool", tool_call_id: "1", content: "mascot" }];
  const templated = `<CONTEXT>\n${CONTEXT}\n</CONTEXT>\n${QUESTION}`;

  test.each([
    ["prepend_user", [first, second, user(`${CONTEXT}\n\n${QUESTION}`)], {}],
    [
      "prepend_system",
      [system(CONTEXT), first, second, user(QUESTION)],
      { instructions: undefined, input: [system(CONTEXT), system("Be kind."), user(QUESTION)] },
    ],
    ["append_system", [first, second, system(CONTEXT), user(QUESTION)], { input: [system(CONTEXT), user(QUESTION)] }],
    ["template", [first, second, user(templated)], {}],
  ])("%s, in a tool loop and on responses", async (injection_mode, messages, response) => {
    const { warnings } = await rag({ injection_mode });
    expect(JSON.stringify(warnings).includes("prompt cache")).toBe(injection_mode === "prepend_system");
    const sent = await sentBy(gateway.chat("", { messages: [first, second, user(QUESTION), ...loop] }));
    expect(sent.messages).toEqual([...messages, ...loop]);
    const expected = { model: "m", instructions: "Be kind.", input: [messages.at(-1)], ...response };
    expect(await responded({ instructions: "Be kind.", input: QUESTION })).toEqual(expected);
  });

  test("a template wraps content parts and keeps pictures", async () => {
    await rag({ injection_mode: "template", injection_template: "Q: {{prompt}} From: {{context}}", top_k: 1 });
    const text = (words) => ({ type: "input_text", text: words });
    const content = [text(QUESTION), { type: "input_image", image_url: "data:image/png;base64,AA==" }];
    const { input } = await responded({ input: [user(content)] });
    expect(input).toEqual([user([text("Q: "), ...content, text(` From: ${BEST}`)])]);
  });

  test("variables resolve in the operator's text only, and no value is read again", async () => {
    const injection_template = "${BRAND}|#{project}|#{header.x-tag}|{{ other }}|{{context}}|{{prompt}}";
    await rag({ injection_mode: "template", injection_template });
    const question = "payroll ${SECRET} #{project} {{context}} $`";
    expect(await prompted(question, {}, { "x-tag": "{{context}}${SECRET}" })).toBe(
      `${env.BRAND}|acme|{{context}}\${SECRET}|{{ other }}|${HOSTILE}|${question}`,
    );
  });

  test("what a template adds is inspected", async () => {
    const template = { injection_mode: "template", injection_template: "#{header.x-tag} {{context}} {{prompt}}" };
    await rag(template, { guardrails: { external: [mock.webhook()] } });
    expect((await refusal(gateway.chat(QUESTION, {}, { "x-tag": "ZEBRA" }), 400)).code).toBe("policy");
  });

  test("the target variable holds the grounded prompt, before the model call and after it", async () => {
    const external = [mock.webhook({ mode: "during_call", extra: { grounded: "#{var.grounded}" } })];
    await rag({ target_variable: "grounded", screen_query: false }, { guardrails: { external } });
    const prompt = await prompted(QUESTION);
    expect(mock.callsTo("/check").map(({ json }) => json.grounded)).toEqual([prompt, prompt]);
  });

  test("citations name each passage's source, in answers and streams", async () => {
    await rag({ knowledge_base: "zoo", citations: true });
    const citations = [{ knowledge_base: "zoo", document: "pets.md", heading: "Pets", score: expect.closeTo(1) }];
    expect((await (await gateway.chat("mascot?")).json()).citations).toEqual(citations);
    expect((await (await gateway.chat("weather?")).json()).citations).toEqual([]);
    const events = await Array.fromAsync(await askStream(gateway, { messages: [user("mascot?")] }));
    expect(events[0]).toMatchObject({ citations });
  });
});

describe("the question and the embedder", () => {
  test("a blocked question never reaches the embedder, unless the operator trusts it", async () => {
    const rest = { guardrails: { external: [mock.webhook()] } };
    await rag({}, rest);
    const response = await gateway.chat("ZEBRA vacation");
    expect([response.status, queries()]).toEqual([400, []]);
    expect(await trace(response)).toMatchObject([{ name: "rag", outcome: "block", steps: [{ name: "policy" }] }]);
    await rag({ screen_query: false }, rest);
    expect([await code(400, "ZEBRA vacation"), queries()]).toEqual(["policy", ["ZEBRA vacation"]]);
  });

  test("two policies share one screening and one call, and screening reads no variable", async () => {
    const external = [mock.webhook({ extra: { early: "#{var.early}" } })];
    const policies = [
      { type: "rag", knowledge_base: "handbook", search: "keyword", target_variable: "early" },
      { type: "rag", knowledge_base: "handbook" },
      { type: "rag", knowledge_base: "zoo" },
    ];
    await deploy(policies, { guardrails: { external } });
    expect(await prompted("mascot vacation days")).toContain("otter");
    expect(queries()).toEqual(["mascot vacation days"]);
    expect(mock.callsTo("/check").map(({ json }) => json.early)).toEqual(["", expect.stringContaining(BEST)]);
  });

  test("a repeated question is embedded once for each project", async () => {
    for (const project of ["acme", "globex", "acme"]) {
      await rag({}, { origin: { project } });
      await prompted("vacation, again");
    }
    expect(queries()).toHaveLength(2);
  });

  test("of a very long question, the embedder gets both ends and the model gets all", async () => {
    await rag();
    const question = `Begin ${"😀 filler ".repeat(50_000)} vacation?`;
    expect((await prompted(question)) === `${CONTEXT}\n\n${question}`).toBe(true);
    expect(queries()).toEqual([expect.stringMatching(/^Begin .{1,1990}vacation\?$/s)]);
    expect(queries()[0].isWellFormed()).toBe(true);
  });
});

describe("fail closed", () => {
  test.each([
    ["an unknown knowledge base", { knowledge_base: "nowhere" }, {}],
    ["an unknown collection", { knowledge_base: undefined, collection: "nowhere" }, {}],
    ["another collection than the knowledge base's", { collection: "default" }, {}],
    ["a removed store", { vector_db: "removed" }, {}],
    ["a removed store, with no project", { vector_db: "removed" }, { origin: {} }],
    ["a removed embedder", { embedding_provider: "removed" }, {}],
    ["the knowledge base's removed embedder", {}, { embedding_providers: {} }],
    ["another model", { embedding_model: "other" }, {}],
    ["another dimension", { embedding_dimension: 3 }, {}],
    ["a store of another dimension", {}, { vector_dbs: { default: { type: "sqlite", dimension: 3 } } }],
  ])("%s deploys, is 502 ERR-268 on every request, and is mended live", async (_, fields, rest) => {
    await rag(fields, rest);
    expect([await code(502), await code(502, ""), mock.modelCalls()]).toEqual(["ERR-268", "ERR-268", []]);
    await rag();
    expect(await prompted(QUESTION)).toContain(BEST);
  });

  test("an embedder's outage refuses remembered questions too, quotes nothing, and ends by itself", async () => {
    await rag();
    await prompted(QUESTION);
    mock.on("/v1/embeddings", () => new Response("provider's words", { status: 503 }));
    expect([await code(502, "a new vacation"), await code(502)]).toEqual(["ERR-268", "ERR-268"]);
    expect(gateway.output()).not.toMatch(/provider's words|new vacation/);
    serve();
    expect(await prompted(QUESTION)).toContain(BEST);
  });

  test("a deleted knowledge base refuses until it is made again; empty, it is a no-match", async () => {
    await fill("brief", { "a.txt": BEST }, IN_VECTORS);
    await rag({ knowledge_base: "brief" });
    await gateway.admin("/admin/projects/acme/knowledge-bases/brief", { method: "DELETE" });
    expect(await code(502)).toBe("ERR-268");
    await fill("brief", {}, IN_VECTORS);
    expect(await prompted(QUESTION)).toBe(QUESTION);
  });
});

describe("load errors", () => {
  test.each([
    [{ collection: "#{header.x-collection}" }, /collection.*cannot depend on the request/],
    [{ embedding_model: "#{model}" }, /embedding_model.*cannot depend on the request/],
    [{ top_k: 0 }, /top_k/],
    [{ vector_db: "small", embedding_dimension: 1536 }, /embedding_dimension.*write 3/],
    [{ injection_mode: "template", injection_template: "{{context}}" }, /has no {{prompt}}/],
    [{ injection_template: "#{header.authorization}" }, /injection_template/],
  ])("%j", (fields, message) =>
    expect(rag(fields, { vector_dbs: { small: { type: "sqlite", dimension: 3 } } })).rejects.toThrow(message),
  );

  test.each(["anthropic", "bedrock", "vertex"])("%s is no embedding provider", (type) =>
    expect(rag({}, { embedding_providers: { topics: { type } } })).rejects.toThrow(/type.*openai, voyage/),
  );
});
