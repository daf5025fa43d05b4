import { defineProvider } from "../provider.ts";
import { BedrockSchema, checkBedrock } from "./config.ts";

export const bedrock = defineProvider({
  schema: BedrockSchema,
  paths: ["/chat/completions"],
  isGuarded: (config) => config.bedrock_guardrail !== undefined,
  check: checkBedrock,
  create: async (config) => (await import("./client.ts")).createBedrock(config),
});
