import type { Command } from "commander";
import { withAdminOptions } from "./admin-options.ts";

// Loaded on use, so that other commands do not pay for it.
const actions = (): Promise<typeof import("./kb-actions.ts")> => import("./kb-actions.ts");

export function addKbCommands(program: Command): void {
  const kb = program.command("kb").description("manage the knowledge bases of a running gateway");
  const command = (usage: string, description: string): Command =>
    withAdminOptions(kb.command(usage).description(description)).option(
      "-p, --project <project>",
      "the project (default: the only one in the configuration, else `default`)",
    );

  command("create <name>", "create a knowledge base")
    .option("--vector-db <name>", "the store, from `vector_dbs`")
    .option("--collection <name>", "the collection within the store")
    .option("--chunk-size <characters>", "the longest passage", Number)
    .option("--chunk-overlap <characters>", "what a passage repeats of the one before", Number)
    .action(async (name, options) => (await actions()).create(name, options));
  command("add <name> <paths...>", "add or replace files, and the files in folders").action(
    async (name, paths, options) => (await actions()).add(name, paths, options),
  );
  command("list [name]", "list knowledge bases, or the documents of one").action(async (name, options) =>
    (await actions()).list(name, options),
  );
  command("search <name> <query...>", "show the passages that a question would retrieve")
    .option("--top-k <count>", "how many passages", Number)
    .option("--similarity-threshold <score>", "the lowest score, from 0 to 1", Number)
    .action(async (name, words, options) => (await actions()).search(name, words.join(" "), options));
}
