import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { PROVIDER_KEY } from "../mock/client.ts";
import { CORES, startService } from "../processes.ts";

export const CLI = join(import.meta.dir, "../../src/cli/main.ts");
export const ADMIN_TOKEN = "admin-token-for-benchmarks";

export interface GatewayConfig {
  proxy?: object;
  [key: string]: unknown;
}

export interface GatewayOptions {
  env?: Record<string, string>;
  /** Holds the config, log and data. Give an earlier gateway's to restart on its data. */
  dir?: string;
}

export interface Gateway extends AsyncDisposable {
  url: string;
  adminUrl: string;
  pid: number;
  dir: string;
  configFile: string;
  /** `performance.now()` just before the process was started. */
  startedAt: number;
  /** Calls the admin API with its token. Throws unless the answer is 2xx. */
  admin(path: string, init?: RequestInit): Promise<Response>;
  deploy(config: GatewayConfig): Promise<Response>;
}

/** Runs the real `sluice serve` on the gateway's core: one worker, metrics on, a log line per request to a file. */
export async function startGateway(
  parent: string,
  config: GatewayConfig,
  options: GatewayOptions = {},
): Promise<Gateway> {
  const dir = options.dir ?? mkdtempSync(join(parent, "sluice-"));
  const [configFile, log] = [join(dir, "sluice.yaml"), join(dir, "sluice.log")];
  const admin = { port: 0, token: "${SLUICE_ADMIN_TOKEN}" };
  const proxy = { http_bind_port: 0, workers: 1, log_level: "info", admin, ...config.proxy };
  const toYaml = (next: GatewayConfig): string => stringify({ ...next, proxy }, { aliasDuplicateObjects: false });
  await Promise.all([Bun.write(configFile, toYaml(config)), Bun.write(log, "")]);

  const startedAt = performance.now();
  const env = { SLUICE_ADMIN_TOKEN: ADMIN_TOKEN, BENCH_PROVIDER_KEY: PROVIDER_KEY, ...options.env };
  const service = startService([process.execPath, CLI, "serve", "--config", configFile], CORES.gateway, log, env);
  const [line] = await service.until(async () => /^.*"msg":"listening".*\n/m.exec(await Bun.file(log).text()));
  const { url, admin_url: adminUrl }: { url: string; admin_url: string } = JSON.parse(line);

  async function callAdmin(path: string, init: RequestInit = {}): Promise<Response> {
    const headers = new Headers(init.headers);
    headers.set("authorization", `Bearer ${ADMIN_TOKEN}`);
    const response = await fetch(adminUrl + path, { ...init, headers });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response;
  }

  return {
    ...service,
    url,
    adminUrl,
    dir,
    configFile,
    startedAt,
    admin: callAdmin,
    deploy: (next) => callAdmin("/admin/config", { method: "PUT", body: toYaml(next) }),
  };
}
