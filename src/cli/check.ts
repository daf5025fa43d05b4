import { loadConfig, readConfigFile } from "../config/load.ts";
import { ConfigError } from "../config/problems.ts";
import { printNotices } from "./notices.ts";

export async function check(file: string): Promise<void> {
  const { moved, warnings, brokenReferences } = loadConfig(await readConfigFile(file), file);
  printNotices({ moved, warnings: warnings.filter((warning) => !brokenReferences.includes(warning)) });
  if (brokenReferences.length > 0) throw new ConfigError(brokenReferences);
  console.log(`${file} is valid`);
}
