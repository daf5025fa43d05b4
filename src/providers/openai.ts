import { Type } from "@sinclair/typebox";
import { outbound } from "../outbound/client.ts";
import { defineProvider, ProviderSchema } from "./provider.ts";
import { encodeRequest, readReply } from "./wire.ts";

export const openai = defineProvider({
  schema: ProviderSchema(Type.Literal("openai", { default: "openai" }), {}),
  create(config) {
    const base = new URL(config.base_url ?? "https://api.openai.com/v1");
    const prefix = base.origin + base.pathname.replace(/\/+$/, "");
    const headers: Record<string, string> = config.api_key ? { authorization: `Bearer ${config.api_key}` } : {};
    const jsonHeaders = { ...headers, "content-type": "application/json" };
    return async (call) => {
      const body = encodeRequest(call);
      const response = await outbound.send({
        url: prefix + call.exchange.dialect.path + base.search,
        headers: typeof body === "string" ? jsonHeaders : headers,
        body,
        allowPrivate: config.allow_private_base_url,
        cancellation: call.cancellation,
      });
      return readReply(response, call, config.api_key);
    };
  },
});
