import { afterAll, afterEach, beforeEach } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { configFor, startGateway, until } from "./gateway.ts";
import { PROVIDER_KEY, startMock } from "./mock.ts";
import { allowSlowTests } from "./suite.ts";

export const enforcer = async (host) => (await (await host.chat("ZEBRA")).json()).error?.code;
export const allEnforce = (hosts, name) =>
  Promise.all(hosts.map((host) => until(async () => (await enforcer(host)) === name, `the guardrail ${name}`)));

/** Hosts and servers that end with each test. A host started again under its name finds its `data_dir`. */
export function useFleet() {
  allowSlowTests();
  const mock = startMock();
  const running = [];
  let root;
  beforeEach(() => void (root = mkdtempSync(join(tmpdir(), "sluice-fleet-"))));
  afterEach(async () => {
    for (const each of running.splice(0).reverse()) await each.stop();
    rmSync(root, { recursive: true, force: true });
  });
  afterAll(mock.stop);
  const owned = async (starting) => running[running.push(await starting) - 1];
  const guarded = (name, webhook = {}, action = {}) =>
    configFor(mock, {
      origin: { project: "acme" },
      action: {
        providers: [mock.provider({ api_key: "${PROVIDER_KEY}" })],
        guardrails: { external: [mock.webhook({ name, ...webhook })] },
        ...action,
      },
    });
  function startHost(name, redis, config, env = {}) {
    const dir = join(root, name);
    mkdirSync(dir, { recursive: true });
    return owned(startGateway({ ...config, proxy: { redis: redis.config } }, { dir, env: { PROVIDER_KEY, ...env } }));
  }
  return { mock, owned, guarded, startHost };
}
