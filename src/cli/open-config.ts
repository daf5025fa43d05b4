import { FileHome } from "../config/file-home.ts";
import type { ConfigHome } from "../config/home.ts";
import { loadConfig, type LoadedConfig, proxySection, readConfigFile } from "../config/load.ts";

/** The config to start with, and where its changes are kept. Only a fleet loads the code for Redis. */
export async function openConfig(file: string): Promise<{ loaded: LoadedConfig; home: ConfigHome }> {
  const text = await readConfigFile(file);
  // The word spares most lone hosts a second parse.
  const proxy = text.includes("redis") ? proxySection(text, file) : {};
  if (proxy.redis) return (await import("../fleet/join.ts")).joinFleet(file, text, proxy);
  const loaded = loadConfig(text, file);
  return { loaded, home: new FileHome(file, loaded) };
}
