import type { Applied } from "../config/live.ts";
import { readConfigFile } from "../config/load.ts";
import { AdminError, connectAdmin } from "./admin-client.ts";
import type { AdminOptions } from "./admin-options.ts";
import { printNotices } from "./notices.ts";

/** The gateway judges the file, since its references resolve there. */
export async function push(file: string, options: AdminOptions): Promise<void> {
  const text = await readConfigFile(file);
  try {
    const { version, moved, warnings } = await connectAdmin(options).call<Applied>("PUT", "/admin/config", text);
    printNotices({ moved, warnings: warnings.map((warning) => ({ ...warning, file })) });
    console.log(`deployed version ${version}`);
  } catch (error) {
    if (!(error instanceof AdminError) || error.code !== "invalid_config") throw error;
    // The gateway names its own file, but the lines are those of this one.
    const problems = error.message.replace(/^.*?(?=:\d+: )/gm, () => file);
    throw new Error(`${problems}\nnothing was deployed`, { cause: error });
  }
}
