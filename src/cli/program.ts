import { InvalidArgumentError, Option, program } from "commander";
import { version } from "../../package.json";
import { type AdminOptions, withAdminOptions } from "./admin-options.ts";
import { addConfigCommands } from "./config.ts";
import type { DemoPorts } from "./demo.ts";
import { explain } from "./explain.ts";
import { type Starter, STARTERS, init } from "./init.ts";
import { addKbCommands } from "./kb.ts";

function configOption(description: string = "the configuration file"): Option {
  return new Option("-f, --config <file>", description).default("sluice.yaml");
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return Number(text);
}

// Each command imports its own code, so that none pays for another's start-up.
program
  .name("sluice")
  .description("An OpenAI-compatible gateway that lets nothing through unchecked.")
  .version(version);

program
  .command("serve")
  .description("run the gateway")
  .addOption(configOption())
  .action(async ({ config }: { config: string }) => {
    await (await import("./serve.ts")).serve(config);
  });

program
  .command("check")
  .description("report every problem in a configuration")
  .addOption(configOption())
  .action(async ({ config }: { config: string }) => (await import("./check.ts")).check(config));

program
  .command("init")
  .description("write a commented configuration to start from")
  .addOption(configOption("the file to write"))
  .addOption(new Option("--provider <name>", "where the model runs").choices(Object.keys(STARTERS)).default("openai"))
  .action(({ config, provider }: { config: string; provider: Starter }) => init(config, provider));

program
  .command("demo")
  .description("run the gateway with a fixture model, a fixture webhook and a handbook")
  .option("--port <port>", "the gateway's port; for any of these, 0 picks a free one", port, 8080)
  .option("--admin-port <port>", "the admin port", port, 9090)
  .option("--model-port <port>", "the fixture model's port", port, 18080)
  .option("--webhook-port <port>", "the fixture webhook's port", port, 18081)
  .action(async (ports: DemoPorts) => (await import("./demo.ts")).demo(ports));

withAdminOptions(program.command("console"))
  .description("print a link that opens the console, signed in")
  .action(async (options: AdminOptions) => (await import("./console.ts")).printConsoleLink(options));

program
  .command("backup <folder>")
  .description("copy data_dir to a new folder, whether or not the gateway is running")
  .addOption(configOption())
  .action(async (folder: string, { config }: { config: string }) =>
    (await import("./backup.ts")).backup(config, folder),
  );

addKbCommands(program);
addConfigCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(explain(error, program.args[0]));
  process.exit(1);
}
