import { defineProvider } from "../provider.ts";
import { BedrockSchema, checkBedrock } from "./config.ts";

export const bedrock = defineProvider({
  schema: BedrockSchema,
  paths: ["/chat/completions"],
  check: checkBedrock,
  create: async (config) => (await import("./client.ts")).createBedrock(config),
});
