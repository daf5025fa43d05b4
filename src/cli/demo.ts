import { copyFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startModel, startWebhooks } from "../../config/demo/fixtures.ts";
import { SAMPLE_PROMPTS, SHOWCASE_PROMPT } from "../../config/demo/samples.ts";
import { adminToken } from "../server/admin/token.ts";
import { signInLink } from "./console.ts";
import type { Gateway } from "./gateway.ts";
import { serve } from "./serve.ts";

const DEMO_FILES = join(import.meta.dir, "../../config/demo");

export interface DemoPorts {
  port: number;
  adminPort: number;
  modelPort: number;
  webhookPort: number;
}

export async function demo(ports: DemoPorts): Promise<void> {
  let isReady = false;
  const log = (line: string): void => void (isReady && console.log(line));
  Object.assign(process.env, {
    DEMO_PORT: String(ports.port),
    DEMO_ADMIN_PORT: String(ports.adminPort),
    DEMO_MODEL_PORT: String(startModel(ports.modelPort, log).port),
    DEMO_WEBHOOK_PORT: String(startWebhooks(ports.webhookPort, log).port),
  });
  const directory = mkdtempSync(join(tmpdir(), "sluice-demo-"));
  process.on("exit", () => rmSync(directory, { recursive: true, force: true }));
  // A closed terminal ends the demo. Until the gateway takes over the other signals, they do too.
  const quit = (): never => process.exit(0);
  process.on("SIGHUP", quit).on("SIGINT", quit).on("SIGTERM", quit);
  // A copy, since a push rewrites the file and `data_dir` lies beside it.
  const file = join(directory, "sluice.yaml");
  copyFileSync(join(DEMO_FILES, "sluice.yaml"), file);
  const gateway = await serve(file, { filterLog: withoutFirstRequests(SAMPLE_PROMPTS.length) });
  process.off("SIGINT", quit).off("SIGTERM", quit);
  await loadHandbook(gateway);
  for (const prompt of SAMPLE_PROMPTS) await send(gateway, prompt);
  isReady = true;
  console.log(invitation(gateway));
}

/** The samples' log lines would bury the invitation. */
function withoutFirstRequests(count: number): (lines: string) => string {
  return (lines) => lines.replace(/^.*"msg":"request".*\n/gm, (line) => (count-- > 0 ? "" : line));
}

function chatBody(content: string): string {
  return JSON.stringify({ model: "fixture-model", messages: [{ role: "user", content }] });
}

async function send({ url }: Gateway, prompt: string): Promise<void> {
  const headers = { "content-type": "application/json" };
  await (await fetch(`${url}/v1/chat/completions`, { method: "POST", headers, body: chatBody(prompt) })).bytes();
}

async function loadHandbook({ adminUrl, live }: Gateway): Promise<void> {
  const headers = { authorization: `Bearer ${adminToken(live.current.config.proxy)}` };
  async function put(path: string, body: Blob): Promise<void> {
    const url = `${adminUrl}/admin/projects/demo/knowledge-bases/handbook${path}`;
    const response = await fetch(url, { method: "PUT", headers, body });
    if (!response.ok) throw new Error(`the handbook could not be loaded: ${await response.text()}`);
  }
  await put("", new Blob(["{}"], { type: "application/json" }));
  // The showcase has a planted injection to drop, and an address to mask.
  for (const folder of [join(DEMO_FILES, "handbook"), join(DEMO_FILES, "showcase")]) {
    for (const name of readdirSync(folder)) await put(`/documents/${name}`, Bun.file(join(folder, name)));
  }
}

function invitation({ url, adminUrl, live }: Gateway): string {
  const ask = (content: string): string => `  curl -sS ${url}/v1/chat/completions \\
    -H 'Host: ai.local' -H 'Content-Type: application/json' \\
    --data-binary '${chatBody(content)}'`;
  return `
Sluice is running at ${url}. Try these in another terminal.

The webhook allows this prompt, so the model answers:
${ask("allowed prompt")}

It blocks this one, so the model is never called:
${ask("blocked prompt")}

This question is answered from the handbook:
${ask("How many vacation days do I get?")}

Open the console, which already has ${SAMPLE_PROMPTS.length} sample requests under Activity:
  ${signInLink(adminUrl, adminToken(live.current.config.proxy))}

In its Playground, this prompt meets retrieval, a planted document and masking:
  ${SHOWCASE_PROMPT}

Press Ctrl-C to stop.
`;
}
