import { existsSync } from "node:fs";
import { join } from "node:path";
import { PROVIDER_KEY } from "../mock/client.ts";
import { answers, CACHE, CORES, freePort, startService } from "../processes.ts";
import type { Context, LoadRow } from "../scenario.ts";
import { type StartTarget, webhookUrls } from "./target.ts";

export const PORTKEY_VERSION = "1.15.2";
const HOME = join(CACHE, "portkey");
const ENTRY = join(HOME, "node_modules/@portkey-ai/gateway/build/start-server.js");
// With a later @hono/node-server, Portkey can answer streams with 500.
const MANIFEST = {
  dependencies: { "@portkey-ai/gateway": PORTKEY_VERSION },
  overrides: { "@hono/node-server": "1.13.8" },
};

function guardrails(urls: string[]): object[] {
  return urls.map((webhookURL) => ({
    "default.webhook": { webhookURL, timeout: 10_000, failOnError: true },
    deny: true,
  }));
}

function configHeader(row: LoadRow, context: Context): Record<string, string> {
  const config = {
    provider: "openai",
    api_key: PROVIDER_KEY,
    custom_host: `${context.mock.modelUrl(row.model)}/v1`,
    ...(row.webhooks?.input && { input_guardrails: guardrails(webhookUrls(row, context, "input")) }),
    ...(row.webhooks?.output && { output_guardrails: guardrails(webhookUrls(row, context, "output")) }),
  };
  return { "x-portkey-config": JSON.stringify(config) };
}

export const startPortkey: StartTarget = async (row, context) => {
  if (!existsSync(ENTRY)) {
    await Bun.write(join(HOME, "package.json"), JSON.stringify(MANIFEST));
    const install = await Bun.$`${process.execPath} install --ignore-scripts`.cwd(HOME).quiet().nothrow();
    if (install.exitCode !== 0) return `it could not be installed in ${HOME}: ${install.stderr}`;
  }
  const port = freePort();
  const preload = join(import.meta.dir, "loopback-only.ts");
  const command = [process.execPath, "--preload", preload, ENTRY, `--port=${port}`, "--headless"];
  const service = startService(command, CORES.gateway, join(context.dir, "portkey.log"), { NODE_ENV: "production" });
  const url = `http://127.0.0.1:${port}`;
  await service.until(() => answers(url));
  const headers = configHeader(row, context);
  async function reconfigure(next: LoadRow): Promise<boolean> {
    Object.assign(headers, configHeader(next, context));
    return true;
  }
  return { ...service, url, headers, reconfigure };
};
