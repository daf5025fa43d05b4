import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { program } from "commander";
import type { Suite } from "./suite.ts";

const folder = join(import.meta.dir, "suites");
const names = readdirSync(folder).map((file) => basename(file, ".ts"));

program
  .name("eval")
  .description("Measure quality on public labelled sets. docs/quality.md lists the sets and their format.")
  .argument("[suites...]", `any of ${names.join(", ")}; default: all`)
  .option("--data <folder>", "the folder that holds the sets", ".cache/data")
  .option("--embedder-url <url>", "the base URL of an OpenAI-compatible API; its key is read from EMBEDDER_API_KEY")
  .option("--embedder-model <name>", "its model", "text-embedding-3-small")
  .parse();

const { data, embedderUrl, embedderModel } = program.opts<{
  data: string;
  embedderUrl?: string;
  embedderModel: string;
}>();
if (!existsSync(data)) program.error(`there is no folder ${data}; name the one that holds the sets with --data`);
const unknown = program.args.find((name) => !names.includes(name));
if (unknown) program.error(`there is no suite ${unknown}; use ${names.join(", ")}`);

const embedder = embedderUrl
  ? { baseUrl: embedderUrl, model: embedderModel, apiKey: process.env.EMBEDDER_API_KEY }
  : undefined;
for (const name of program.args.length > 0 ? program.args : names.toSorted()) {
  console.log(`\n${name}`);
  const suite: Suite = (await import(join(folder, `${name}.ts`))).default;
  await suite({ data, embedder });
}
