import type { Command } from "commander";

export interface AdminOptions {
  config: string;
  adminUrl?: string;
  token?: string;
}

/** The options of every command that talks to a running gateway. */
export function withAdminOptions(command: Command): Command {
  return command
    .option("-f, --config <file>", "the gateway's configuration file, for its admin address and token", "sluice.yaml")
    .option("--admin-url <url>", "the admin API, in place of the one in the configuration")
    .option("--token <token>", "the admin token; SLUICE_ADMIN_TOKEN does the same");
}
