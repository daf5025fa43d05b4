#!/usr/bin/env bun
import { program } from "commander";
import { liftFetchLimit } from "./fetch-limit.ts";

// Each command imports its own code, so that none pays for another's start-up.
program.name("sluice").description("An OpenAI-compatible gateway that lets nothing through unchecked.");

program
  .command("serve")
  .description("run the gateway")
  .option("-f, --config <file>", "the configuration file", "sluice.yaml")
  .action(async ({ config }: { config: string }) => {
    liftFetchLimit();
    await (await import("./serve.ts")).serve(config);
  });

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
