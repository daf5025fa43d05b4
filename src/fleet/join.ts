import { dirname, resolve } from "node:path";
import type { RedisConfig } from "../../schemas/redis.ts";
import type { ConfigHome } from "../config/home.ts";
import { loadConfig, type LoadedConfig } from "../config/load.ts";
import { ConfigError } from "../config/problems.ts";
import { sharedText } from "../config/shared-text.ts";
import { TEXT_JOBS } from "../config/text-jobs.ts";
import { type ConfigVersion, isVersionOf, versionAfter } from "../config/versions.ts";
import type { JsonObject } from "../core/json.ts";
import { log } from "../telemetry/log.ts";
import { FleetHistory } from "./history.ts";
import { FleetHome, reconcile } from "./home.ts";
import { FleetStore } from "./store.ts";

/** Finds the config to start with: the fleet's newest, else this host's last. Only with neither does the file count. */
export async function joinFleet(
  path: string,
  text: string,
  localProxy: JsonObject,
): Promise<{ loaded: LoadedConfig; home: ConfigHome }> {
  const options = { localProxy, directory: dirname(resolve(path)) };
  let proxy;
  try {
    ({ proxy } = loadConfig("origins: {}", path, options).config);
  } catch (error) {
    // The whole file gives the same problems, at their lines.
    loadConfig(text, path);
    throw error;
  }
  const store = new FleetStore(proxy.redis as RedisConfig);
  const history = new FleetHistory(proxy.data_dir, proxy.redis as RedisConfig);
  const file = { path, proxy: localProxy, shared: sharedText(text) };

  async function startWith(version: ConfigVersion): Promise<{ loaded: LoadedConfig; home: ConfigHome }> {
    const loaded = loadConfig(version.text, `version ${version.version} of the fleet's config`, options);
    if (!isVersionOf(version, file.shared))
      log.info({ version: version.version }, "the fleet's config is in force, and differs from the file");
    const home = new FleetHome(store, history, version, file);
    await home.keep(version);
    return { loaded, home };
  }

  const kept = history.latest();
  const known =
    kept ??
    (await store.newest().catch(() => undefined)) ??
    versionAfter(undefined, TEXT_JOBS.loadDraft(text, path, options), "start");
  const newest = await reconcile(store, known).catch(() => {
    log.warn(
      { version: known.version },
      `Redis cannot be used; starting from ${kept ? "the last version" : "the file"}`,
    );
    return known;
  });
  try {
    return await startWith(newest);
  } catch (error) {
    // With no earlier version, the host does not start: its file might lack a guardrail that the fleet enforces.
    if (!kept || kept.id === newest.id || !(error instanceof ConfigError)) throw error;
    return startWith(kept);
  }
}
