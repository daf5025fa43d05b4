import { program } from "commander";
import { encodeModel, WEIGHTS_FILE } from "../src/guardrails/builtin/injection/model.ts";
import { readExamples } from "./injection/examples.ts";
import { train } from "./injection/fit.ts";

program
  .name("train-injection")
  .description("Train the model of prompt_protection. docs/builtin-guardrails.md describes the folders.")
  .argument("<data>", "the folder that holds the labelled sets")
  .argument("<corpus>", "the folder that holds train/*.jsonl")
  .parse();

const [data, corpus] = program.args as [string, string];
const examples = await readExamples(data, corpus);
await Bun.write(WEIGHTS_FILE, encodeModel(train(examples)));
console.log(`trained on ${examples.length} texts; wrote ${WEIGHTS_FILE}`);
