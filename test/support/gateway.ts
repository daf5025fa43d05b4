import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import OpenAI from "openai";
import { stringify } from "yaml";

export const CLI = join(import.meta.dir, "../../src/cli/main.ts");
export const ADMIN_TOKEN = "admin-token-for-tests";

/** Polls until `probe` gives something truthy, and returns it. */
export async function until(probe, what = "a condition", timeoutMs = 20_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await Bun.sleep(10)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** A config with one origin, `ai.local`, in front of the mock. `action` and `origin` add to it. */
export function configFor(mock, { action = {}, origin = {}, ...rest }: Record<string, unknown> = {}) {
  return {
    origins: { "ai.local": { ...origin, action: { type: "ai_proxy", providers: [mock.provider()], ...action } } },
    ...rest,
  };
}

/**
 * Runs the real `sluice serve` on free ports. `config` is an object; `proxy` gets test defaults.
 * Options: `env`, `dir` (kept on stop, for restarts), `entry` (another script in place of the CLI).
 */
export async function startGateway(config, { env = {}, dir: givenDir = undefined, entry = CLI } = {}) {
  const dir = givenDir ?? mkdtempSync(join(tmpdir(), "sluice-test-"));
  const file = join(dir, "sluice.yaml");
  const admin = { port: 0, token: "${SLUICE_ADMIN_TOKEN}" };
  const proxy = { http_bind_port: 0, workers: 1, log_level: "debug", admin, ...config.proxy };
  const toYaml = (next) => stringify({ ...next, proxy }, { aliasDuplicateObjects: false });
  writeFileSync(file, toYaml(config));
  const child = Bun.spawn([process.execPath, entry, "serve", "--config", file], {
    env: { ...process.env, SLUICE_ADMIN_TOKEN: ADMIN_TOKEN, ...env },
    stdout: "pipe",
    stderr: "pipe",
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    void (async () => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream())) output[name] += text;
    })();
  }
  const logs = () =>
    output.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const { url, admin_url: adminUrl } = await until(() => {
    if (child.exitCode !== null) throw new Error(`sluice exited: ${output.stderr}`);
    return logs().find((line) => line.msg === "listening");
  }, "the gateway to listen");

  const gateway = {
    url,
    adminUrl,
    dir,
    file,
    child,
    logs,
    toYaml,
    /** All that the process has printed. */
    output: () => output.stdout + output.stderr,
    logLine: (requestId) => until(() => logs().find((line) => line.request_id === requestId && line.msg === "request")),
    client: (options = {}) => new OpenAI({ baseURL: `${url}/v1`, apiKey: "caller-key", maxRetries: 0, ...options }),
    post: (path, body, headers = {}, init = {}) =>
      fetch(url + path, {
        method: "POST",
        headers: { "content-type": "application/json", ...headers },
        body: typeof body === "string" ? body : JSON.stringify(body),
        ...init,
      }),
    chat: (content, fields = {}, headers = {}) =>
      gateway.post("/v1/chat/completions", { model: "m", messages: [{ role: "user", content }], ...fields }, headers),
    admin: (path, init: RequestInit = {}) =>
      fetch(adminUrl + path, { ...init, headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...init.headers } }),
    adminJson: async (path, init?) => (await gateway.admin(path, init)).json(),
    /** Swaps the config, which is much quicker than another start. */
    async deploy(next) {
      const response = await gateway.admin("/admin/config", { method: "PUT", body: toYaml(next) });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
    /** The sum of a metric's series that carry `labels`. */
    async metric(name, labels = {}) {
      const lines = (await (await fetch(`${adminUrl}/metrics`)).text()).split("\n");
      return lines
        .filter((line) => line.startsWith(`${name}{`) || line.startsWith(`${name} `))
        .filter((line) => Object.entries(labels).every(([label, value]) => line.includes(`${label}="${value}"`)))
        .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
    },
    async stop() {
      child.kill("SIGKILL");
      await child.exited;
      if (!givenDir) rmSync(dir, { recursive: true, force: true });
    },
  };
  return gateway;
}
