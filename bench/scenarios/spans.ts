import { chatBody } from "../inputs.ts";
import type { LoadRow } from "../scenario.ts";

function row(name: string, description: string, path: string): LoadRow {
  return {
    name,
    description,
    body: (random) => chatBody(random, 1e3),
    mockRoutes: { "/collector": () => new Response(""), "/stalled": () => new Promise(() => {}) },
    config: (mock) => ({
      ...mock.config(),
      proxy: { otel: { endpoint: mock.url + path, sample_ratio: 1 } },
    }),
  };
}

export default [
  row("spans-all", "a 1 kB chat, every request exported", "/collector"),
  row("spans-stalled", "a 1 kB chat, a collector that never answers", "/stalled"),
] satisfies LoadRow[];
