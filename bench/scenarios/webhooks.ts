import { chatBody } from "../inputs.ts";
import { type LoadRow, PEERS } from "../scenario.ts";

const SIZES = [
  { label: "1k", size: "1 kB", bytes: 1e3, connections: 32, rate: 500 },
  { label: "100k", size: "100 kB", bytes: 1e5, connections: 16, rate: 100 },
  { label: "1m", size: "1 MB", bytes: 1e6, connections: 4, rate: 10 },
];

export default [
  { name: "relay", description: "no guardrail, 1 kB", body: (random) => chatBody(random, 1e3), peers: PEERS },
  ...SIZES.map(({ label, size, bytes, connections, rate }): LoadRow => ({
    name: `webhook-${label}`,
    description: `one instant input webhook, ${size}`,
    body: (random) => chatBody(random, bytes),
    webhooks: { input: [0] },
    peers: PEERS,
    connections,
    rate,
  })),
  {
    name: "three-guardrails",
    description: "three input webhooks of 50 ms each, 1 kB",
    body: (random) => chatBody(random, 1e3),
    webhooks: { input: [50, 50, 50] },
    peers: PEERS,
    rate: 100,
  },
] satisfies LoadRow[];
