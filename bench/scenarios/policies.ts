import { prose, question, SERIAL } from "../inputs.ts";
import type { LoadRow } from "../scenario.ts";

const BASE = "/admin/projects/acme/knowledge-bases/handbook";
const DOCUMENTS = 200;
const TOPICS = 20;

const SHAPING = [
  { type: "prompt_template", templates: { ask: { messages: [{ role: "user", content: "Briefly: {{text}}" }] } } },
  { type: "prompt_decorator", blocks: [{ text: "You work for #{project}." }] },
  // A request that finds nothing would fail the run, so every request measured is grounded.
  { type: "rag", knowledge_base: "handbook", on_no_match: "block", similarity_threshold: 0 },
];
const INSPECTIONS = [
  { type: "prompt_protection" },
  { type: "context_integrity" },
  { type: "data_loss_protection", action: "mask", restore: true },
];

function row(name: string, description: string, policies: object[]): LoadRow {
  return {
    name,
    description,
    body(random) {
      const text = `What is the refund policy of warehouse w${Math.floor(random() * TOPICS)}? Ticket ${SERIAL}`;
      return policies.length === 0 ? question(text) : question("", { template: "ask", template_params: { text } });
    },
    config: (mock) => mock.config({ policies }, { project: "acme" }),
    async setUp(gateway, { random }) {
      await gateway.admin(BASE, { method: "PUT", body: "{}" });
      for (let index = 0; index < DOCUMENTS; index++) {
        const body = `Warehouse w${index % TOPICS}. ${prose(random, 900)}`;
        await gateway.admin(`${BASE}/documents/${index}.txt`, { method: "PUT", body });
      }
    },
  };
}

export default [
  row("chain-none", "the question of the chain rows, with no policy", []),
  row("chain-rag", "template, decorator and keyword RAG adding four passages", SHAPING),
  row("chain-inspected", "the same, then the three inspections", [...SHAPING, ...INSPECTIONS]),
];
