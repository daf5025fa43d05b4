import { base64, chatBody, MODEL, prose, SERIAL } from "../inputs.ts";
import { type LoadRow, PEERS } from "../scenario.ts";

const SIZES = [
  { label: "1k", size: "1 kB", bytes: 1e3, connections: 32, rate: 500 },
  { label: "100k", size: "100 kB", bytes: 1e5, connections: 16, rate: 100 },
  { label: "1m", size: "1 MB", bytes: 1e6, connections: 4, rate: 10, minSeconds: 0.5 },
];

function smallChat(name: string, description: string, webhooks: LoadRow["webhooks"]): LoadRow {
  const body: LoadRow["body"] = (random) => chatBody(random, 1e3);
  return { name, description: `${description}, 1 kB`, body, webhooks, peers: PEERS, rate: 100 };
}

export default [
  { name: "relay", description: "no guardrail, 1 kB", body: (random) => chatBody(random, 1e3), peers: PEERS },
  ...SIZES.map(({ label, size, bytes, ...load }): LoadRow => ({
    name: `webhook-${label}`,
    description: `one instant input webhook, ${size} in 2 turns`,
    body: (random) => chatBody(random, bytes),
    webhooks: { input: [0] },
    peers: PEERS,
    ...load,
  })),
  {
    name: "chat-200-turns",
    description: "one instant input webhook, 100 kB in 200 turns",
    body: (random) => chatBody(random, 1e5, 200),
    webhooks: { input: [0] },
    peers: PEERS,
    connections: 16,
    rate: 50,
  },
  {
    name: "image-10m",
    description: "one instant input webhook, a question with an image of 10 MB in base64",
    body(random) {
      const content = [
        { type: "text", text: `${SERIAL} ${prose(random, 200)}` },
        { type: "image_url", image_url: { url: `data:image/png;base64,${base64(random, 1e7)}` } },
      ];
      return { model: MODEL, messages: [{ role: "user", content }] };
    },
    webhooks: { input: [0] },
    peers: PEERS,
    connections: 2,
    rate: 2,
    minSeconds: 0.9,
  },
  smallChat("three-webhooks", "three instant input webhooks", { input: [0, 0, 0] }),
  smallChat("ten-webhooks", "ten instant input webhooks", { input: Array(10).fill(0) }),
  {
    ...smallChat("three-slow-webhooks", "three input webhooks of 50 ms each", { input: [50, 50, 50] }),
    minSeconds: 0.5,
  },
  smallChat("output-webhook", "one instant output webhook", { output: [0] }),
] satisfies LoadRow[];
