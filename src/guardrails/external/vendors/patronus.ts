import { Type } from "@sinclair/typebox";
import { Credential, HttpUrl, Name } from "../../../../schemas/shapes.ts";
import { AdapterSchema, defineVendor } from "../vendor.ts";
import { at, objectsIn } from "../wire.ts";

const DEFAULT_EVALUATOR = "judge";
// These read `task_output` and nothing else.
const READS_OUTPUT_ONLY = /^(phi|pii|toxicity)\b/;

function criteriaOf({ evaluator, criteria }: { evaluator: string; criteria?: string }): string | undefined {
  return criteria ?? (evaluator === DEFAULT_EVALUATOR ? "patronus:prompt-injection" : undefined);
}

export const patronus = defineVendor({
  schema: AdapterSchema(Type.Literal("patronus"), {
    url: HttpUrl({ default: "https://api.patronus.ai/v1/evaluate" }),
    api_key: Credential(),
    evaluator: Name({ default: DEFAULT_EVALUATOR }),
    criteria: Type.Optional(Name({ description: "For `judge`, the default is `patronus:prompt-injection`." })),
  }),
  blockMessage: "patronus blocked content",
  cap: { size: 16_000, unit: "bytes" },
  request(config, { text, phase }) {
    const { url, api_key, evaluator } = config;
    const field = phase === "output" || READS_OUTPUT_ONLY.test(evaluator) ? "task_output" : "task_input";
    const evaluators = [{ evaluator, criteria: criteriaOf(config), explain_strategy: "never" }];
    return { url, headers: { "x-api-key": api_key }, json: { evaluators, capture: "none", [field]: text } };
  },
  verdict(reply, config) {
    const results = objectsIn(at(reply, "results"));
    const passes = results.map((result) => at(result, "evaluation_result", "pass"));
    if (passes.includes(false)) return { allowed: false, categories: [criteriaOf(config) ?? config.evaluator] };
    return results.length === 1 && results[0]?.status === "success" && passes[0] === true
      ? { allowed: true }
      : undefined;
  },
});
