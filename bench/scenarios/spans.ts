import { chatBody } from "../inputs.ts";
import type { LoadRow } from "../scenario.ts";

function row(name: string, description: string, otel?: { path: string; sample_ratio: number }): LoadRow {
  return {
    name,
    description,
    body: (random) => chatBody(random, 1e3),
    mockRoutes: { "/collector": () => new Response(""), "/stalled": () => new Promise(() => {}) },
    config: (mock) => ({
      ...mock.config(),
      proxy: otel && { otel: { endpoint: mock.url + otel.path, sample_ratio: otel.sample_ratio } },
    }),
  };
}

export default [
  row("spans-off", "a 1 KB chat, no span export"),
  row("spans-all", "a 1 KB chat, every request exported", { path: "/collector", sample_ratio: 1 }),
  row("spans-tenth", "a 1 KB chat, a tenth exported", { path: "/collector", sample_ratio: 0.1 }),
  row("spans-stalled", "a 1 KB chat, a collector that never answers", { path: "/stalled", sample_ratio: 1 }),
] satisfies LoadRow[];
