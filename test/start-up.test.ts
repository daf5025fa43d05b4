import { expect, test } from "bun:test";
import { join } from "node:path";
import { until } from "./support/gateway.ts";
import { useGateway } from "./support/suite.ts";

const UNUSED = {
  "vendors' SDKs": /node_modules\/(@aws-sdk|@smithy|google-auth-library)\/|bedrock\/client/,
  parsers: /node_modules\/(unpdf|mammoth|papaparse|markdown-it|htmlparser2|fflate|re2js)\/|knowledge\/extract\/read/,
  stores: /node_modules\/(ioredis|redis-om|usearch)\/|src\/(stores|fleet)\//,
  OpenTelemetry: /@opentelemetry\/|span-export/,
  "the console": /src\/console\/|node_modules\/preact\//,
  "the injection model": /injection\/(model|lexicon)/,
};

const { gateway, guard } = useGateway({}, { entry: join(import.meta.dir, "support/module-listing-gateway.ts") });

test("a route with one webhook loads no code of the features it does not use", async () => {
  await guard({ name: "check", mode: "pre_call" });
  expect((await gateway.chat("hello")).status).toBe(200);
  const earlier = gateway.logs().length;
  const front = await until(() => gateway.logs().find(({ msg }) => msg === "modules"));
  const worker = await until(() => gateway.logs().find(({ msg }, at) => at >= earlier && msg === "worker modules"));
  expect(front.modules).toContainEqual(expect.stringContaining("src/server/front.ts"));
  expect(worker.modules).toContainEqual(expect.stringContaining("src/pipeline/serve.ts"));
  for (const [feature, pattern] of Object.entries(UNUSED))
    expect(
      [...front.modules, ...worker.modules].filter((path) => pattern.test(path)),
      feature,
    ).toEqual([]);
});
