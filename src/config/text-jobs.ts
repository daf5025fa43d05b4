/** The work on a config's text, whose time grows with its size. It runs on whichever thread `text-thread.ts` chooses. */
import { loadConfig, type LoadedConfig, type LoadOptions, proxySection } from "./load.ts";
import { ConfigError, type Problem } from "./problems.ts";
import { redactConfig, restoreConfig } from "./redact.ts";
import { sharedText } from "./shared-text.ts";
import { digestOf } from "./versions.ts";

/** As `loadConfig`, for a text that is to become a version. */
function loadDraft(text: string, file: string, options: LoadOptions): LoadedConfig {
  const loaded = loadConfig(text, file, options);
  if (!options.localProxy) return loaded;
  const shared = sharedText(loaded.text);
  // Every other host loads it without `proxy`, where an anchor may have stood.
  if (loaded.text.includes("&")) loadConfig(shared, file, options);
  return { ...loaded, text: shared, written: digestOf(loaded.text === text ? shared : sharedText(text)) };
}

export const TEXT_JOBS = { loadConfig, loadDraft, proxySection, redactConfig, restoreConfig, sharedText };
export type TextJobs = typeof TEXT_JOBS;

/** A ConfigError cannot cross between threads, so its problems come back as a value. */
export function runTextJob(name: keyof TextJobs, args: unknown[]): { value?: unknown; problems?: Problem[] } {
  try {
    return { value: Reflect.apply(TEXT_JOBS[name], undefined, args) };
  } catch (error) {
    if (error instanceof ConfigError) return { problems: error.problems };
    throw error;
  }
}
