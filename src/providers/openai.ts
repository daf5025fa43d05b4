import { Type } from "@sinclair/typebox";
import { defineProvider, ProviderSchema } from "./provider.ts";
import { speakOpenAi } from "./wire.ts";

export const openai = defineProvider({
  schema: ProviderSchema(Type.Literal("openai", { default: "openai" }), {}),
  create(config) {
    const { origin, pathname, search } = new URL(config.base_url ?? "https://api.openai.com/v1");
    const prefix = origin + pathname.replace(/\/+$/, "");
    const headers: Record<string, string> = config.api_key ? { authorization: `Bearer ${config.api_key}` } : {};
    const urls = new Map<string, string>();
    const urlOf = (path: string): string => prefix + path + search;
    return speakOpenAi(config, headers, (call) => urls.getOrInsertComputed(call.exchange.dialect.path, urlOf));
  },
});
