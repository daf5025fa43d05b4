import type { TSchema } from "@sinclair/typebox";
import { version } from "../../../../package.json";
import { ANSWERS, ref } from "./answers.ts";
import { type Answer, type Operation, OPERATIONS, PATH_PARAMETERS } from "./operations.ts";

function parameters(place: string, schemas: Record<string, TSchema | undefined> = {}): object[] {
  return Object.entries(schemas).map(([name, { description, ...schema } = {} as TSchema]) => ({
    name,
    in: place,
    description,
    required: place === "path",
    schema,
  }));
}

function contentOf(body: NonNullable<Operation["body"]> | Answer): object {
  if (typeof body !== "string") return { "application/json": { schema: body } };
  if (body in ANSWERS) return contentOf(ref(body));
  return { [body]: { schema: { type: "string", ...(body === "application/octet-stream" && { format: "binary" }) } } };
}

function describe(tag: string, path: string, operation: Operation): object {
  const { id, summary, isOpen, query, headers, body, answer, also } = operation;
  const inPath = (path.match(/(?<=\{)\w+/g) ?? []).map((name) => [name, PATH_PARAMETERS[name]]);
  const answers = Object.entries({ 200: "Done.", ...also }).map(([status, description]) => [
    status,
    { description, content: contentOf(answer) },
  ]);
  return {
    operationId: id,
    summary,
    tags: [tag],
    security: isOpen ? [] : undefined,
    parameters: [
      ...parameters("path", Object.fromEntries(inPath)),
      ...parameters("query", query),
      ...parameters("header", headers),
    ],
    requestBody: body && { required: typeof body === "string" || "required" in body, content: contentOf(body) },
    responses: { ...Object.fromEntries(answers), default: { $ref: "#/components/responses/Refusal" } },
  };
}

/** The admin API in OpenAPI 3.1. */
export function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, operations] of Object.entries(OPERATIONS)) {
    for (const [route, operation] of Object.entries(operations)) {
      const [method = "", path = ""] = route.split(" ");
      (paths[path] ??= {})[method.toLowerCase()] = describe(tag, path, operation);
    }
  }
  return {
    openapi: "3.1.0",
    info: { title: "Sluice admin API", version, license: { name: "Apache-2.0", identifier: "Apache-2.0" } },
    security: [{ adminToken: [] }],
    tags: Object.keys(OPERATIONS).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: {
        adminToken: { type: "http", scheme: "bearer", description: "`proxy.admin.token`, or `data_dir/admin-token`." },
      },
      responses: {
        Refusal: { description: "A refusal or a failure; `code` says which.", content: contentOf("Error") },
      },
      schemas: ANSWERS,
    },
  };
}
