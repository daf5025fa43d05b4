import { beforeAll, expect, test } from "bun:test";
import { join } from "node:path";
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020";
import { consoleRoutes } from "../src/server/admin/console-routes.ts";
import { configFor } from "./support/gateway.ts";
import { useGateway } from "./support/suite.ts";

const { mock, gateway } = useGateway({}, { entry: join(import.meta.dir, "support/route-listing-gateway.ts") });

let document;
let operations: Map<string, Record<string, never>>;
beforeAll(async () => {
  document = await gateway.adminJson("/admin/openapi.json");
  const entries = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]),
  );
  operations = new Map(entries);
});

/** With unknown fields refused, so that a field missing from the document fails. */
function expectToFit(schema, value, route) {
  const close = (_, node) =>
    node?.type === "object" && node.properties ? { additionalProperties: false, ...node } : node;
  const closed = JSON.parse(JSON.stringify({ ...schema, components: document.components }), close);
  const formats = { "date-time": (text) => new Date(text).toISOString() === text };
  const validate = new Ajv({ strict: false, formats }).compile(closed);
  validate(value);
  expect({ route, errors: validate.errors }).toEqual({ route, errors: null });
}

test("the document is valid OpenAPI 3.1, and its ids are unique", async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  expect(new Set(operations.values().map(({ operationId }) => operationId)).size).toBe(operations.size);
});

test("it has every route of the admin port but the console's files, and no other", () => {
  const { routes } = gateway
    .logs()
    .find((line) => line.routes?.includes("GET /health") && line.routes.includes("GET /metrics"));
  const assets = consoleRoutes().routes.map(({ path }) => `GET ${path}`);
  const served = routes
    .filter((route) => !assets.includes(route))
    .map((route) => route.replace(/:(\w+)/g, "{$1}").replace("*", "{name}"));
  // Add a new route to src/server/admin/openapi/operations.ts, and call it below.
  expect([...operations.keys()].sort()).toEqual(served.sort());
});

test("a route asks for the token exactly where the document says so", async () => {
  for (const [route, { security }] of operations) {
    const [method, path] = route.split(" ");
    const { status } = await fetch(gateway.adminUrl + path.replace(/\{\w+\}/g, "1"), { method });
    expect({ route, status }).toEqual({ route, status: security?.length === 0 ? 200 : 401 });
  }
});

test("every operation's real answers fit its schemas", async () => {
  const names = { project: "acme", kb: "manual", name: "guides/returns.md", origin: "ai.local", version: 1 };
  const succeeded = new Set();

  async function call(route, { body = undefined, query = {}, status = 200, ...path } = {}) {
    const [method, template] = route.split(" ");
    const { parameters, requestBody, responses } = operations.get(route);
    for (const [name, value] of Object.entries(query)) {
      expectToFit(parameters.find((parameter) => parameter.name === name).schema, value, route);
    }
    if (typeof body === "object") expectToFit(requestBody.content["application/json"].schema, body, route);
    const url = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent({ ...names, ...path }[name]));
    const response = await gateway.admin(`${url}?${new URLSearchParams(query)}`, {
      method,
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    expect(response.status, `${route}: ${text}`).toBe(status);
    const [type] = response.headers.get("content-type").split(";");
    const answer = type === "application/json" ? JSON.parse(text) : text;
    const { content } = status < 400 ? responses[status] : document.components.responses.Refusal;
    expectToFit(content[type].schema, answer, route);
    if (status < 400) succeeded.add(route);
    return answer;
  }

  const base = "/admin/projects/{project}/knowledge-bases/{kb}";
  const file = "# Returns\n\nA parcel may be returned within thirty days.";
  await call(`GET ${base}`, { status: 404 });
  await call(`PUT ${base}`, { body: { chunk_size: 500 } });
  await call(`PUT ${base}/documents/{name}`, { body: file });
  await call(`PUT ${base}/documents/{name}`, { body: "Later.", name: "b.txt", query: { wait: false }, status: 202 });
  await call(`POST ${base}/reindex`, { body: { chunk_size: 600 } });
  const found = await call("POST /admin/projects/{project}/search", { body: { query: "parcel returned" } });
  expect(found.passages).not.toBeEmpty();

  const policies = [
    { type: "semantic_cache" },
    { type: "rag", knowledge_base: "manual" },
    { type: "data_loss_protection", action: "mask", patterns: ["email"] },
  ];
  const action = { policies, guardrails: { external: [mock.webhook()] } };
  const config = gateway.toYaml(configFor(mock, { action, origin: { project: "acme" } }));
  await call("PUT /admin/config", { body: config, query: { dry_run: true } });
  expect((await call("PUT /admin/config", { body: config })).moved).not.toBeEmpty();
  expect((await call("PUT /admin/config", { body: "origins: 7", status: 400 })).problems).not.toBeEmpty();

  const prompt = "May a parcel be returned? Write to pat@example.com.";
  const report = await call("POST /admin/playground", { body: { origin: "ai.local", model: "m", prompt } });
  for (const part of [report.passages, report.masks, report.decisions]) expect(part).not.toBeEmpty();
  await call("POST /admin/playground", { body: { origin: "ai.local", model: "m", prompt: "parcel ZEBRA" } });
  const ask = () => gateway.chat("May a parcel be returned?", { temperature: 0 });
  await call("GET /admin/traces/{id}", { id: (await ask()).headers.get("x-request-id") });
  await call("DELETE /admin/cache/entries/{id}", { id: (await ask()).headers.get("x-sluice-cache-entry") });
  await gateway.chat("parcel ZEBRA");
  expect((await call("GET /admin/decisions", { query: { limit: 5 } })).decisions).not.toBeEmpty();

  for (const route of operations.keys()) {
    if (!succeeded.has(route) && /^GET |^DELETE \/admin\/cache/.test(route)) await call(route);
  }
  await call(`DELETE ${base}/reindex`);
  await call(`DELETE ${base}/documents/{name}`);
  await call(`DELETE ${base}`, { query: { dry_run: true } });
  await call("POST /admin/config/versions/{version}/rollback");
  expect([...operations.keys()].filter((route) => !succeeded.has(route))).toEqual([]);
});
