import { copyFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startModel, startWebhook } from "../../config/demo/fixtures.ts";
import { adminToken, adminTokenFile } from "../server/admin/token.ts";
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
  Object.assign(process.env, {
    DEMO_PORT: String(ports.port),
    DEMO_ADMIN_PORT: String(ports.adminPort),
    DEMO_MODEL_PORT: String(startModel(ports.modelPort).port),
    DEMO_WEBHOOK_PORT: String(startWebhook(ports.webhookPort).port),
  });
  const directory = mkdtempSync(join(tmpdir(), "sluice-demo-"));
  process.on("exit", () => rmSync(directory, { recursive: true, force: true }));
  // A closed terminal ends the demo. Until the gateway takes over the other signals, they do too.
  const quit = (): never => process.exit(0);
  process.on("SIGHUP", quit).on("SIGINT", quit).on("SIGTERM", quit);
  // A copy, since a push rewrites the file and `data_dir` lies beside it.
  const file = join(directory, "sluice.yaml");
  copyFileSync(join(DEMO_FILES, "sluice.yaml"), file);
  const gateway = await serve(file);
  process.off("SIGINT", quit).off("SIGTERM", quit);
  await loadHandbook(gateway);
  console.log(invitation(gateway));
}

async function loadHandbook({ adminUrl, live }: Gateway): Promise<void> {
  const headers = { authorization: `Bearer ${adminToken(live.current.config.proxy)}` };
  async function put(path: string, body: Blob): Promise<void> {
    const url = `${adminUrl}/admin/projects/demo/knowledge-bases/handbook${path}`;
    const response = await fetch(url, { method: "PUT", headers, body });
    if (!response.ok) throw new Error(`the handbook could not be loaded: ${await response.text()}`);
  }
  await put("", new Blob(["{}"], { type: "application/json" }));
  const handbook = join(DEMO_FILES, "handbook");
  for (const name of readdirSync(handbook)) await put(`/documents/${name}`, Bun.file(join(handbook, name)));
}

function invitation({ url, adminUrl, live }: Gateway): string {
  const ask = (content: string): string => `  curl -sS ${url}/v1/chat/completions \\
    -H 'Host: ai.local' -H 'Content-Type: application/json' \\
    --data-binary '${JSON.stringify({ model: "fixture-model", messages: [{ role: "user", content }] })}'`;
  const tokenFile = adminTokenFile(live.current.config.proxy.data_dir);
  return `
Sluice is running at ${url}. Try these in another terminal.

The webhook allows this prompt, so the model answers:
${ask("allowed prompt")}

It blocks this one, so the model is never called:
${ask("blocked prompt")}

This question is answered from the handbook:
${ask("How many vacation days do I get?")}

See what was decided:
  curl -sS ${adminUrl}/admin/decisions -H "Authorization: Bearer $(cat '${tokenFile}')"

Press Ctrl-C to stop.
`;
}
