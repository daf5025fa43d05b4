import type { ConfigRefusal, HostList } from "../config/home.ts";
import type { Applied } from "../config/live.ts";
import { readConfigFile } from "../config/load.ts";
import type { VersionSummary } from "../config/versions.ts";
import { AdminError, connectAdmin } from "./admin-client.ts";
import type { AdminOptions } from "./admin-options.ts";
import { printNotices } from "./notices.ts";

interface ChangeOptions extends AdminOptions {
  ifVersion?: number;
  dryRun?: boolean;
}

/** The gateway judges the text, since its references resolve there. It names its own file, where `name` is meant. */
async function change(
  name: string,
  options: ChangeOptions,
  method: string,
  path: string,
  text?: string,
): Promise<void> {
  const headers = options.ifVersion === undefined ? {} : { "if-match": `"${options.ifVersion}"` };
  try {
    const response = await connectAdmin(options).fetch(
      method,
      `${path}?dry_run=${Boolean(options.dryRun)}`,
      text,
      headers,
    );
    const { version, moved, warnings } = (await response.json()) as Applied;
    printNotices({ moved, warnings: warnings.map((warning) => ({ ...warning, file: name })) });
    console.log(
      options.dryRun ? `${name} is valid, and would replace version ${version}` : `deployed version ${version}`,
    );
  } catch (error) {
    if (!(error instanceof AdminError) || error.code !== "invalid_config") throw error;
    const problems = error.message.replace(/^.*?(?=:\d+: )/gm, () => name);
    throw new Error(`${problems}\nnothing was deployed`, { cause: error });
  }
}

export async function push(file: string, options: ChangeOptions): Promise<void> {
  await change(file, options, "PUT", "/admin/config", await readConfigFile(file));
}

export function rollback(version: number, options: ChangeOptions): Promise<void> {
  return change(`version ${version}`, options, "POST", `/admin/config/versions/${version}/rollback`);
}

export async function show(version: number | undefined, options: AdminOptions): Promise<void> {
  const path = version === undefined ? "/admin/config" : `/admin/config/versions/${version}`;
  await Bun.stdout.write(await (await connectAdmin(options).fetch("GET", path)).text());
}

export async function versions(options: AdminOptions): Promise<void> {
  const answer = await connectAdmin(options).call<{ versions: VersionSummary[] }>("GET", "/admin/config/versions");
  console.table(answer.versions);
}

export async function status(options: AdminOptions): Promise<void> {
  const admin = connectAdmin(options);
  const { hosts, redis } = await admin.call<HostList>("GET", "/admin/hosts");
  console.table(hosts, ["name", "pid", "version", "state", "seen_at"]);
  if (redis === "unreachable") console.log("Redis is unreachable, so other hosts are not listed.");
  for (const { name, refusal } of hosts) if (refusal) console.log(`${name} keeps its version:\n${refusal.message}`);
  const { last_refusal: last } = await admin.call<{ last_refusal: ConfigRefusal | null }>(
    "GET",
    "/admin/config/status",
  );
  if (last) console.log(`Last refused here (${last.source}, ${last.refused_at}):\n${last.message}`);
}
