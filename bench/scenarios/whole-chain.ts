import { passageText, questionAbout } from "../corpora.ts";
import { prose, question, SERIAL } from "../inputs.ts";
import type { LoadRow } from "../scenario.ts";

const BASE = "/admin/projects/acme/knowledge-bases/handbook";
const PASSAGES = 1000;
const UPLOADS_AT_ONCE = 100;

const POLICIES = [
  // A request that finds nothing would fail the run, so every request measured is grounded.
  { type: "rag", knowledge_base: "handbook", on_no_match: "block", similarity_threshold: 0 },
  { type: "prompt_protection" },
  { type: "context_integrity" },
  { type: "data_loss_protection", action: "mask", restore: true },
  { type: "semantic_cache", timeout_ms: 5000 },
];
// Never reached, so that every request is counted, relayed and settled.
const KEY = { name: "app", key: "sk-bench-whole-chain", requests_per_minute: 1e8, tokens_per_minute: 1e10 };

export default [
  {
    name: "whole-chain",
    description:
      "key, limits, keyword RAG on 1,000 passages, three built-ins with masking, a webhook and a cache miss, 1 kB; Portkey runs the webhook alone",
    body(random) {
      // The letter keeps a serial from being masked as a card number, which would make a cache hit.
      const asked = questionAbout(Math.floor(random() * PASSAGES));
      return question(`${prose(random, 800)}. Ticket t${SERIAL}. Reply to ada@example.org. ${asked}`);
    },
    headers: { authorization: `Bearer ${KEY.key}` },
    webhooks: { input: [0] },
    peers: ["portkey"],
    config: (mock) =>
      mock.config(
        {
          providers: [mock.provider(undefined, { api_key: "${BENCH_PROVIDER_KEY}" })],
          policies: POLICIES,
          guardrails: { external: mock.webhooks([0]) },
        },
        { project: "acme", authentication: { keys: [KEY] } },
      ),
    async setUp(gateway) {
      await gateway.admin(BASE, { method: "PUT", body: "{}" });
      const upload = (at: number): Promise<Response> =>
        gateway.admin(`${BASE}/documents/${at}.txt`, { method: "PUT", body: passageText(at, 120) });
      for (let first = 0; first < PASSAGES; first += UPLOADS_AT_ONCE)
        await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, (_, at) => upload(first + at)));
    },
  },
] satisfies LoadRow[];
