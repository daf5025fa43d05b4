import { expect, test } from "bun:test";
import { join } from "node:path";
import { useGateway } from "./support/suite.ts";

const { gateway } = useGateway(
  { proxy: { worker_timeout_ms: 2000 } },
  { entry: join(import.meta.dir, "support/faulty-gateway.ts") },
);

test("a worker whose backlog outlasts worker_timeout_ms is kept while it gets through it", async () => {
  const answers = await Promise.all(Array.from({ length: 50 }, () => gateway.chat("TAKE_LONG")));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200]));
  expect(await gateway.metric("sluice_worker_restarts_total")).toBe(0);
});
