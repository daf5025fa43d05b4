import { type Command, InvalidArgumentError, Option } from "commander";
import { withAdminOptions } from "./admin-options.ts";

// Loaded on use, so that other commands do not pay for it.
const actions = (): Promise<typeof import("./kb-actions.ts")> => import("./kb-actions.ts");

function number(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("Give a number, such as 4 or 0.5.");
  return Number(text);
}

function withSettings(command: Command): Command {
  return command
    .option("--embedding-provider <name>", "from `embedding_providers`; without one, search is by keyword")
    .option("--embedding-model <name>", "the provider's model")
    .option("--embedding-dimension <count>", "the length of the model's vectors", number)
    .option("--vector-db <name>", "the store, from `vector_dbs`")
    .option("--collection <name>", "the collection within the store")
    .option("--chunk-size <characters>", "the longest passage", number)
    .option("--chunk-overlap <characters>", "what a passage repeats of the one before", number);
}

export function addKbCommands(program: Command): void {
  const kb = program.command("kb").description("manage the knowledge bases of a running gateway");
  const command = (usage: string, description: string): Command =>
    withAdminOptions(kb.command(usage).description(description)).option(
      "-p, --project <project>",
      "the project (default: the only one in the configuration, else `default`)",
    );

  withSettings(command("create <name>", "create a knowledge base, or change its settings")).action(
    async (name, options) => (await actions()).create(name, options),
  );
  withSettings(command("add <name> <paths...>", "add or replace files and folders; creates the knowledge base"))
    .option("--sync", "also remove the documents that are not among these files")
    .option("--force", "let --sync remove most or all of the documents")
    .action(async (name, paths, options) => (await import("./kb-add.ts")).add(name, paths, options));
  command("list [name]", "list knowledge bases, or the documents of one").action(async (name, options) =>
    (await actions()).list(name, options),
  );
  command("search <name> <query...>", "show the passages that a question would retrieve")
    .addOption(new Option("--search <mode>", "how to search").choices(["vector", "hybrid", "keyword"]))
    .option("--top-k <count>", "how many passages", number)
    .option("--similarity-threshold <score>", "the lowest score, from 0 to 1", number)
    .action(async (name, words, options) => (await actions()).search(name, words.join(" "), options));
  command("remove <name> <documents...>", "remove documents").action(async (name, documents, options) =>
    (await actions()).remove(name, documents, options),
  );
  withSettings(command("reindex <name>", "build the index again from the stored files, while the old one serves"))
    .option("--cancel", "give up the reindex that is under way")
    .action(async (name, options) => (await actions()).reindex(name, options));
  command("delete <name>", "delete a knowledge base and its documents")
    .option("--dry-run", "only say what would happen")
    .action(async (name, options) => (await actions()).deleteBase(name, options));
}
